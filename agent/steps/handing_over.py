from django.utils import translation
from django.utils.translation import gettext as _

from agent.exchange import HandOver, HandOverReason
from agent.replies.summaries import summary_for_staff
from agent.turn import Turn


def pass_to_staff(turn: Turn, reason: HandOverReason) -> None:
    with translation.override(turn.catalogue.language):
        turn.hand_over = HandOver(reason, summary_for_staff(turn))
    turn.memory.read_back, turn.memory.stalls = None, 0
    if reason is HandOverReason.COMPLAINT:
        turn.say(_("I'm sorry to hear that."))
    elif reason is HandOverReason.NO_PROGRESS:
        turn.say(_("I'm sorry that I haven't been able to help."))
    turn.say(_("I am passing our conversation to the team, and someone will answer you here."))
    phone = turn.catalogue.phone
    turn.end_on(_("You can also call us on %(phone)s.") % {"phone": phone} if phone else "")
