"""A model writes the SQL, and repairs it after a refusal. It is sent the question and the refusals, never a row."""

import operator
import re
from datetime import date
from pathlib import Path
from typing import Annotated, Any, TypedDict

from django.utils.translation import gettext as _
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langgraph.graph import END, START, StateGraph

from bookings import wording
from bookings.masking import masked
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.texts import localize

from .answers import Answer, Runner
from .errors import NotUnderstood, Refused
from .models import Question
from .schema import views

MOST_REPAIRS = 2
_FENCED = re.compile(r"```(?:sql|postgresql|postgres)?\s*(.*?)```", re.DOTALL | re.IGNORECASE)
_THOUGHTS = re.compile(r"<think>.*?</think>", re.DOTALL)


class Drafting(TypedDict):
    messages: Annotated[list[BaseMessage], operator.add]
    drafts: int
    answered: bool


def answer_with(model: BaseChatModel, text: str, catalogue: Catalogue, today: date, runner: Runner) -> Answer:
    """Raises the last refusal when the repairs are used up."""
    # Beside the graph's state, which a tracing service may be sent.
    outcomes: list[Answer | Refused] = []

    def write(state: Drafting) -> dict[str, Any]:
        sql = _sql_in(model.invoke(state["messages"]).text)
        if sql.upper().startswith("UNANSWERABLE"):
            raise NotUnderstood(_("The model found no way to answer this from the analyst's views."))
        return {"messages": [AIMessage(sql)], "drafts": state["drafts"] + 1}

    def run(state: Drafting) -> dict[str, Any]:
        try:
            outcomes.append(runner.run(state["messages"][-1].text, Question.Source.MODEL))
        except Refused as refusal:
            outcomes.append(refusal)
            return {"messages": [HumanMessage(f"Refused: {refusal.message}\nReply with the corrected SQL alone.")]}
        return {"answered": True}

    def after_running(state: Drafting) -> str:
        return END if state["answered"] or state["drafts"] > MOST_REPAIRS else "write"

    graph = StateGraph(Drafting)
    graph.add_node("write", write)
    graph.add_node("run", run)
    graph.add_edge(START, "write")
    graph.add_edge("write", "run")
    graph.add_conditional_edges("run", after_running, ["write", END])
    opening = [SystemMessage(_prompt(catalogue, today)), HumanMessage(masked(text))]
    graph.compile().invoke(Drafting(messages=opening, drafts=0, answered=False))
    if isinstance(outcomes[-1], Refused):
        raise outcomes[-1]
    return outcomes[-1]


def _sql_in(reply: str) -> str:
    reply = _THOUGHTS.sub("", reply)
    fenced = _FENCED.search(reply)
    return (fenced[1] if fenced else reply).strip()


def _prompt(catalogue: Catalogue, today: date) -> str:
    described = [
        f"{view.name}: {localize(view.about, 'en')}\n"
        + "\n".join(f"  {column.name}: {localize(column.about, 'en')}" for column in view.columns)
        for view in views().values()
    ]
    template = Path(__file__).with_name("prompt.txt").read_text("utf-8")
    return template.format(
        views="\n".join(described),
        currency=catalogue.currency,
        today=f"{today:%A} {today}",
        services="; ".join(f"{each.key}: {wording.text(each.name)}" for each in catalogue.all_services),
        technicians="; ".join(f"{each.key}: {each.name}" for each in catalogue.all_technicians),
    )
