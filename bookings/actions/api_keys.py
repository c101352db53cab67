from django.utils import timezone

from bookings.actors import Actor
from bookings.errors import NotFound
from bookings.models import ApiKey
from bookings.models.members import key_digest, new_api_key
from bookings.outbox import emit
from bookings.tenancy import scope


def create_api_key(*, business_id: int, actor: Actor, name: str = "", member_id: int | None = None) -> str:
    """Returns the key itself, which cannot be read again."""
    actor.require_staff()
    key = new_api_key()
    with scope(business_id):
        row = ApiKey.objects.create(name=name, prefix=key[:10], digest=key_digest(key), member_id=member_id)
        emit("api_key.created", row.pk, actor)
    return key


def revoke_api_key(*, business_id: int, actor: Actor, api_key_id: int) -> None:
    actor.require_staff()
    with scope(business_id):
        keys = ApiKey.objects.filter(pk=api_key_id)
        if keys.filter(revoked_at=None).update(revoked_at=timezone.now()):
            emit("api_key.revoked", api_key_id, actor)
        elif not keys.exists():
            raise NotFound
