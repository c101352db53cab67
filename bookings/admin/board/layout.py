"""Places lanes on a vertical axis of elapsed minutes, so that a day of 23 or 25 hours is drawn as it is lived."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from bookings.queries.board import Block, Kind, Lane, label_of
from bookings.queries.obstacles import Obstacles, explained
from bookings.scheduling.catalogue import Catalogue
from bookings.scheduling.hours import DAY_MINUTES, Span, epoch, instant, minute_of_day, wall_time

COLOURS = 8
_EMPTY_DAY = (8 * 60, 18 * 60)


@dataclass(frozen=True)
class Piece:
    """The part of a block that a column shows. `top` and `height` are minutes."""

    block: Block
    top: int
    height: int
    colour: int
    grid_minutes: int
    # Why the visit cannot happen as planned, in words.
    obstacles: str

    @property
    def start(self) -> datetime:
        return instant(self.block.span.start)

    @property
    def end(self) -> datetime:
        return instant(self.block.span.end)

    @property
    def minutes(self) -> int:
        return (self.block.span.end - self.block.span.start) // 60


@dataclass(frozen=True)
class Column:
    """`hours` are the instants of its hour lines, and `now` is minutes from its top."""

    lane: Lane
    span: Span
    pieces: list[Piece]
    hours: list[datetime]
    now: int | None
    holiday: bool

    @property
    def label(self) -> str:
        return label_of(self.lane.resource)

    @property
    def minutes(self) -> int:
        return (self.span.end - self.span.start) // 60

    @property
    def visits(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.block.kind is Kind.VISIT]

    @property
    def shifts(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.block.kind in (Kind.WORK, Kind.EXTRA)]

    @property
    def booked_minutes(self) -> int:
        return sum(piece.height for piece in self.visits)


def colours(catalogue: Catalogue) -> dict[str, int]:
    """By service, in order of creation, so that adding or reordering services changes no colour."""
    services = sorted(catalogue.all_services, key=lambda service: service.id)
    return {service.key: rank % COLOURS for rank, service in enumerate(services)}


def pixels_a_minute(catalogue: Catalogue) -> float:
    """Enough for the shortest service to show its time and its customer."""
    shortest = min((service.minutes for service in catalogue.services), default=60)
    return round(min(max(34 / shortest, 1), 2.4), 2)


def lay_out(catalogue: Catalogue, lanes: Sequence[Lane], now: datetime, found: Obstacles) -> list[Column]:
    """Every column covers the same wall times: the whole hours around all that the lanes hold."""
    opens, closes = _wall_window(lanes, catalogue.zone)
    palette = colours(catalogue)

    def piece(block: Block, span: Span) -> Piece:
        start, end = max(block.span.start, span.start), min(block.span.end, span.end)
        service = catalogue.service_by_key[block.booking.service] if block.booking else None
        colour, grid_minutes = (palette[service.key], catalogue.grid_minutes(service)) if service else (0, 0)
        reasons = explained(catalogue, found.get(block.booking.id, ())) if block.booking else []
        return Piece(block, (start - span.start) // 60, (end - start) // 60, colour, grid_minutes, " ".join(reasons))

    def column(lane: Lane) -> Column:
        span = Span(wall_time(lane.day, opens, catalogue.zone), wall_time(lane.day, closes, catalogue.zone))
        return Column(
            lane,
            span,
            pieces=[shown for block in lane.blocks if (shown := piece(block, span)).height > 0],
            hours=[instant(at) for at in range(span.start, span.end, 3600)],
            now=(epoch(now) - span.start) // 60 if span.start <= epoch(now) < span.end else None,
            holiday=catalogue.is_holiday(lane.day),
        )

    return [column(lane) for lane in lanes]


def _wall_window(lanes: Sequence[Lane], zone: ZoneInfo) -> tuple[int, int]:
    def minute(at: int, lane: Lane) -> int:
        if at >= lane.span.end:
            return DAY_MINUTES
        return minute_of_day(instant(max(at, lane.span.start)).astimezone(zone))

    kinds = set(Kind) - {Kind.CLOSURE, Kind.TIME_OFF}
    edges = [minute(at, lane) for lane in lanes for block in lane.of(*kinds) for at in block.span] or [*_EMPTY_DAY]
    return max((min(edges) - 1) // 60 * 60, 0), min((max(edges) // 60 + 1) * 60, DAY_MINUTES)
