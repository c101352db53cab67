"""What a request may change, and the comparison with what it did change."""

from dataclasses import dataclass, field

from .state import Key

# These follow a change to their row. `blocks` is checked against the row instead.
_BOOKKEEPING = {"sequence", "updated_at"}


def anything(value, after):
    return True


@dataclass
class Asked:
    """A column is given its value, or a test of its value and the new state. Whatever is not named must stay.

    Each of `new` must appear once. Any number of rows may appear that are like one of `optional`.
    """

    changes: dict[Key, dict] = field(default_factory=dict)
    new: list[tuple[str, dict]] = field(default_factory=list)
    optional: list[tuple[str, dict]] = field(default_factory=list)
    gone: set[Key] = field(default_factory=set)
    may_go: set[Key] = field(default_factory=set)

    def change(self, kind, row, **columns):
        self.changes.setdefault(Key(kind, row["id"]), {}).update(columns)
        return self


def unasked(before, after, asked):
    """In words, each difference between what was asked and what happened."""
    for key, row in before.rows.items():
        if key not in after.rows:
            if key not in asked.gone | asked.may_go:
                yield f"{key} is gone"
        elif key in asked.gone:
            yield f"{key} is still there"
        else:
            yield from _in_row(key, row, after, asked.changes.get(key, {}))
    awaited = list(asked.new)
    for key, row in after.rows.items():
        if key not in before.rows:
            if match := next((each for each in awaited if _is_like(key, after, *each)), None):
                awaited.remove(match)
            elif not any(_is_like(key, after, *each) for each in asked.optional):
                yield f"{key} is new: {row}"
    yield from (f"no new {kind} has {columns}" for kind, columns in awaited)
    for visit in after.all("visit"):
        own = [(visit["technician"], visit["start_at"], visit["end_at"], visit["lon"])]
        if visit["blocks"] != (own if visit["status"] == "confirmed" else []):
            yield f"visit {visit['id']} is {visit['status']} at {own}, and blocks {visit['blocks']}"


def _in_row(key, was, after, wanted):
    for name, value in after.rows[key].items():
        if name == "blocks" or (wanted and name in _BOOKKEEPING):
            continue
        if not _fits(value, wanted.get(name, was[name]), after):
            expected = wanted.get(name, "no change")
            yield f"{key}.{name} went from {was[name]} to {value}; asked: {getattr(expected, '__name__', expected)}"


def _is_like(key, after, kind, columns):
    return key.kind == kind and all(_fits(after.rows[key][name], wanted, after) for name, wanted in columns.items())


def _fits(value, wanted, after):
    return wanted(value, after) if callable(wanted) else value == wanted
