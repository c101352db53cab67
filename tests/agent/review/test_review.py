import json
from datetime import date, timedelta
from io import StringIO

from django.core.management import call_command

from agent.analyst.models import Question
from agent.conversations import start_conversation, take_turn
from agent.conversations.retention import erase_conversations
from agent.models import Conversation
from agent.models.llm import ModelUse
from agent.review.examples import examples_of
from agent.review.figures import agent_section
from agent.review.models import TaughtExample
from agent.review.saved import saved_cases
from bookings.models import Business
from bookings.outbox.jobs import run_due_jobs
from bookings.outbox.routines import start_routines
from bookings.reports.content import Days
from bookings.reports.kinds import KINDS
from bookings.tenancy import scope
from tests import cast
from tests.agent.test_passed_on import DANGER
from tests.office import office_client

BOOKS = ("osteopathy on Thursday at 14:00", "1", "my name is Zélie Quarnstrom, 01 99 00 42 42", "zq@example.org", "yes")
UNKNOWN = "Do you have a bicycle rack?"


def chat(business, *texts, language="en"):
    """Returns the conversation's id, and the last turn."""
    started = start_conversation(business, language=language)
    turns = [take_turn(business.id, started.id, text=text) for text in texts]
    with scope(business.id):
        return Conversation.objects.get(public_id=started.id).pk, turns[-1]


def listed(business):
    page = office_client(business).get("/admin/review/").context["page"]
    return {finding.conversation.pk: set(finding.troubles) for finding in page}


def send(business, conversation_id, step, **changes):
    """Submits a step's form as it was filled in."""
    client, url = office_client(business, "manager"), f"/admin/review/{conversation_id}/"
    filled = {field.name: field.value() or "" for field in client.get(url).context["steps"][step]}
    return client.post(url, {**filled, "step": step, **changes})


def passed(business):
    """How many of its saved cases `creneau eval` passes, and out of how many."""
    printed = StringIO()
    call_command("eval", "--saved", business.slug, "--json", stdout=printed)
    score = json.loads(printed.getvalue())
    return score["passed"], score["scenarios"]


def test_the_page_and_the_e_mail_list_what_went_badly_and_nothing_else(clock, clinic, cleaners, mailoutbox):
    booked, turn = chat(clinic, *BOOKS)
    assert turn.booking
    chat(clinic, "What are your opening hours?")
    chat(cleaners, UNKNOWN)
    expected = {
        chat(clinic, UNKNOWN)[0]: {"unanswered"},
        chat(clinic, "Avez-vous un râtelier à vélos ?", language="fr")[0]: {"unanswered"},
        chat(clinic, "blorp zzzt")[0]: {"not_understood"},
        chat(clinic, "I'm Zélie Quarnstrom, 01 99 00 42 42, I want to talk to a person")[0]: {"handed_over"},
    }
    left, _ = chat(clinic, "osteopathy on Friday")
    assert listed(clinic) == expected

    office_client(clinic, "manager").post(f"/admin/review/{booked}/wrong/")
    clock.shift(timedelta(hours=2))
    assert listed(clinic) == {**expected, left: {"abandoned"}, booked: {"marked_wrong"}}
    with scope(clinic.id):
        for text, outcome in (("Is it sunny?", "not_understood"), ("Visits by day", "answered")):
            Question.objects.create(text=text, outcome=outcome, milliseconds=1)
    page = office_client(clinic).get("/admin/review/").text
    assert ("Is it sunny?" in page, "Visits by day" in page) == (True, False)
    office_client(clinic, "manager").post(f"/admin/review/{left}/done/")
    assert left not in listed(clinic)

    Business.objects.update(created_at=cast.NOW)
    clock.move_to(cast.at(clinic, "2027-03-08 08:00"))
    start_routines()
    run_due_jobs()
    (mail,) = [mail for mail in mailoutbox if "/admin/review/" in mail.body and mail.to == [clinic.email]]
    assert (mail.body.count(UNKNOWN), "Quarnstrom" in mail.body, "42 42" in mail.body) == (1, False, False)
    assert ("Is it sunny?" in mail.body, "Visits by day" in mail.body) == (True, False)


def test_a_case_fails_until_one_step_adds_the_answer_or_the_synonym(clock, clinic, mailoutbox):
    asked, _ = chat(clinic, UNKNOWN)
    garbled, _ = chat(clinic, "I need a zorbling")
    send(clinic, asked, "case", says="courtyard")
    send(clinic, garbled, "case", says="Noted: osteo")
    assert passed(clinic) == (0, 2)

    send(clinic, asked, "answer", answer="Yes, in the courtyard.")
    synonym = {"words": "zorbling", "target": f"service:{clinic.service_by_key['osteo'].id}"}
    send(clinic, garbled, "synonym", **synonym)

    assert passed(clinic) == (2, 2)
    assert "already mean" in send(clinic, garbled, "synonym", **synonym).text
    assert "something to check" in send(clinic, asked, "case").text
    assert (listed(clinic), mailoutbox) == ({}, [])


def test_a_case_holds_stand_ins_and_still_books(clock, cleaners):
    said = (
        "sofa cleaning, 3 seats, at 12 Marigold Way 78704",
        "Thursday",
        "1",
        "My name is Odalys Quarnstrom, (512) 555-0142",
        "oq@example.org",
        "yes",
    )
    conversation, turn = chat(cleaners, *said)
    assert turn.booking

    typed_back = "Odalys here, sofa cleaning, 3 seats, at 12 marigold way 78704"
    send(cleaners, conversation, "case", outcome="booked", service="sofa", line_1=typed_back)

    (scenario,), _ = saved_cases()
    stored = json.dumps([scenario.opening, scenario.replies]).lower()
    assert [word for word in ("odalys", "quarnstrom", "marigold", "0142", "oq@") if word in stored] == []
    assert passed(cleaners) == (1, 1)


def test_the_agent_s_figures_outlive_its_conversations(clock, clinic, cleaners):
    for texts in (BOOKS, [UNKNOWN], [UNKNOWN], ["I want to talk to a person"]):
        chat(clinic, *texts)
    start_conversation(clinic)
    chat(cleaners, UNKNOWN)

    with scope(clinic.id):
        for day in (1, 2, 8):
            ModelUse.objects.create(day=date(2027, 3, day), purpose="planning", input_tokens=100, output_tokens=7)
        week = Days(date(2027, 3, 1), date(2027, 3, 7))
        before = agent_section(clinic, week)
        erase_conversations(list(Conversation.objects.all()))

        assert [figure.value for figure in before.figures] == [4, 1, 25, 1, 200, 14]
        assert agent_section(clinic, week) == before


def test_a_warning_is_reviewed_and_its_words_stay_out_of_the_e_mail(clock, clinic):
    warned, _ = chat(clinic, DANGER)

    assert listed(clinic) == {warned: {"warned"}}
    with scope(clinic.id):
        written = str(KINDS["review"].write(clinic, Days(date(2027, 3, 1), date(2027, 3, 7)), None))
    assert ("Warned of a danger" in written, "chest" in written) == (True, False)


def test_what_a_message_meant_is_taught_survives_a_load_and_can_be_removed(clock, clinic, cleaners):
    said = "blorp zzzt for Zélie, 01 99 00 42 42"
    unclear, _ = chat(clinic, "my name is Zélie Quarnstrom", said)
    assert not chat(clinic, "blorp zzzt")[1].handed_off

    send(clinic, unclear, "meaning", example=said, meant="person:")
    (example,) = examples_of(clinic.id)
    assert ("blorp" in example.text, "Zélie" in example.text, "42" in example.text) == (True, False, False)
    send(clinic, unclear, "meaning", example="blorp zzzt", meant="person:")
    cast.load(cast.demo_data("tilleuls"))
    assert [chat(business, "Blorp zzzt!")[1].handed_off for business in (clinic, cleaners)] == [True, False]

    client = office_client(clinic, "manager")
    for row in client.get("/admin/review/").context["examples"]:
        assert office_client(cleaners).post(f"/admin/review/examples/{row.pk}/remove/").status_code == 404
        client.post(f"/admin/review/examples/{row.pk}/remove/")
    assert not chat(clinic, "blorp zzzt")[1].handed_off


def test_a_message_is_taught_to_mean_a_service_or_an_answer(clock, clinic):
    unclear, _ = chat(clinic, "blorp zzzt")
    send(clinic, unclear, "meaning", meant=f"book:{clinic.service_by_key['osteo'].id}")
    assert chat(clinic, "blorp zzzt")[1].expects in ("when", "choice")

    send(clinic, unclear, "answer", question="Is there a bicycle rack?", answer="Yes, in the courtyard.")
    assert "courtyard" in chat(clinic, "blorp zzzt")[1].reply
    send(clinic, unclear, "case", says="courtyard")
    assert (len(examples_of(clinic.id)), passed(clinic)) == (1, (1, 1))


def test_examples_are_bounded_and_read_once(clock, clinic, monkeypatch, django_assert_num_queries):
    monkeypatch.setattr(TaughtExample, "MOST", 1)
    unclear, _ = chat(clinic, "blorp zzzt")
    send(clinic, unclear, "meaning", meant="cancel:")

    assert "1 examples at most" in send(clinic, unclear, "meaning", example="zorbling", meant="move:").text
    examples_of(clinic.id)
    with django_assert_num_queries(1):
        assert [each.kind for each in examples_of(clinic.id)] == ["cancel"]
