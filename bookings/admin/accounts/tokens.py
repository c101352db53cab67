"""A member's own API tokens, which have that member's role."""

from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from bookings.actions.api_keys import create_api_key, revoke_api_key
from bookings.admin.frame import EVERY_ROLE, FormPage, Menu, OfficeRequest, Page, Section, site
from bookings.contacts import one_line
from bookings.models import ApiKey


def _own_tokens(request: OfficeRequest) -> QuerySet[ApiKey]:
    return ApiKey.objects.filter(member=request.member, revoked_at=None).order_by("-id")


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=100, help_text=_("Such as “My phone”."))


@site.page
class Tokens(FormPage):
    path = "account/tokens/"
    name = "tokens"
    title = _("My API tokens")
    roles = EVERY_ROLE
    menu = Menu(Section.ACCOUNT, "key", order=30)
    form_class = TokenForm
    template_name = "office/accounts/tokens.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(tokens=_own_tokens(self.request), **kwargs)

    def perform(self, form: TokenForm) -> HttpResponse:
        name = one_line(form.cleaned_data["name"])
        secret = create_api_key(**self.acting, name=name, member_id=self.request.member.pk)
        return self.render_to_response(self.get_context_data(form=TokenForm(), secret=secret))


@site.page
class Revoke(Page):
    path = "account/tokens/<int:token_id>/revoke/"
    name = "token_revoke"
    roles = EVERY_ROLE
    http_method_names = ["post"]

    def post(self, request: OfficeRequest, token_id: int) -> HttpResponse:
        revoke_api_key(**self.acting, api_key_id=get_object_or_404(_own_tokens(request), pk=token_id).pk)
        return redirect("admin:tokens")
