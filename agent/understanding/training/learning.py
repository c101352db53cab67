from collections.abc import Sequence

import numpy as np

from agent.encoder import encode, fetch_and_wait
from agent.understanding.evidence import Candidate
from agent.understanding.weights import FILE, Floats

from .frames import framed_rows
from .kinds import learn_kinds, rarity_in
from .relevance import learn_relevance
from .rows import read_trades, read_turns


def learn() -> None:
    trades = read_trades()
    for trade in trades:
        trade.rows += framed_rows(trade)
    rows = [*(row for trade in trades for row in trade.rows), *read_turns()]
    entries = [Candidate(*entry, "") for trade in trades for entry in (*trade.services.values(), *trade.faq.values())]
    texts = list({*(row.text for row in rows), *(part for each in entries for part in (each.heading, each.whole))})
    if not fetch_and_wait() or (encoded := encode(texts)) is None:
        raise SystemExit("Training needs the sentence encoder. `creneau doctor` says why it is missing.")
    by_text = dict(zip(texts, encoded, strict=True))

    def vectors(wanted: Sequence[str]) -> Floats:
        return np.array([by_text[text] for text in wanted])

    of_rows = vectors([row.text for row in rows])
    rarity, centre = rarity_in(rows), of_rows.mean(axis=0)
    weights = learn_kinds(rows, of_rows, rarity, centre) | learn_relevance(trades, vectors, rarity, centre)
    np.savez_compressed(FILE, allow_pickle=False, rarity=rarity, centre=centre, **weights)
