"""Reads the training messages."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import cast

from agent.understanding.kinds import Asked, Kind

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Row:
    """`target` is the key of a service or an FAQ entry of its trade."""

    text: str
    kind: Kind
    asked: Asked
    language: str
    marks: frozenset[str]
    trade: str = ""
    target: str = ""
    is_framed: bool = False


@dataclass
class Trade:
    """Each service and FAQ entry is a heading and a body, by its key."""

    name: str
    language: str
    services: dict[str, tuple[str, str]] = field(default_factory=dict)
    faq: dict[str, tuple[str, str]] = field(default_factory=dict)
    rows: list[Row] = field(default_factory=list)


def read_trades() -> list[Trade]:
    return [_trade(path) for path in sorted(FOLDER.glob("trades/*.txt"))]


def read_turns() -> Iterator[Row]:
    for path in sorted(FOLDER.glob("turns/*.txt")):
        labels: list[str] = []
        for line in _lines(path):
            if line.startswith("## "):
                labels = line.split()[1:]
            else:
                yield Row(line, Kind(labels[1]), cast(Asked, labels[0]), path.stem[-2:], _marks(labels))


def _trade(path: Path) -> Trade:
    trade = Trade(path.stem, path.stem[-2:])
    for line in _lines(path):
        label, bar, text = line.partition(" | ")
        if bar:
            labels = label.split()
            targets = [each for each in labels[1:] if not each.startswith("+")]
            target = targets[0] if len(targets) == 1 else ""
            trade.rows.append(Row(text, Kind(labels[0]), "opening", trade.language, _marks(labels), trade.name, target))
        else:
            key, _, entry = line.partition(" = ")
            heading, _, body = entry.partition(" :: ")
            (trade.services if key.startswith("s") else trade.faq)[key] = heading, body
    return trade


def _lines(path: Path) -> Iterator[str]:
    return filter(None, map(str.strip, path.read_text("utf-8").splitlines()))


def _marks(labels: list[str]) -> frozenset[str]:
    return frozenset(label[1:] for label in labels if label.startswith("+"))
