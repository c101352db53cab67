"""What one module can add to another's page."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from django.template.loader import render_to_string

from .access import DESK, OfficeRequest

_Source = TypeVar("_Source", bound=Callable[..., Any])


@dataclass(frozen=True)
class Panel:
    """A card. `template` is its body, and also gets `request` and `catalogue`. `side` is the narrow column."""

    title: str
    template: str
    context: Mapping[str, object] = field(default_factory=dict)
    side: bool = False

    def render(self, request: OfficeRequest) -> str:
        return render_to_string(self.template, {"catalogue": request.catalogue, **self.context}, request)


@dataclass(frozen=True)
class Attention:
    """A line of the home page's "needs attention", such as "3 messages could not be sent"."""

    text: str
    url: str
    icon: str = "warning"
    urgent: bool = False


class Sources(Generic[_Source]):
    """Functions registered by decorator. They are called inside the business's scope."""

    def __init__(self) -> None:
        self._sources: list[tuple[int, Collection[str], _Source]] = []

    def __call__(self, *, order: int = 50, roles: Collection[str] = DESK) -> Callable[[_Source], _Source]:
        def register(source: _Source) -> _Source:
            self._sources.append((order, roles, source))
            self._sources.sort(key=lambda entry: entry[0])
            return source

        return register

    def allowed(self, request: OfficeRequest) -> list[_Source]:
        return [source for _order, roles, source in self._sources if request.member.role in roles]


class Panels(Sources[Callable[..., Panel | None]]):
    def rendered(self, request: OfficeRequest, *subject: object) -> list[tuple[Panel, str]]:
        panels = (source(request, *subject) for source in self.allowed(request))
        return [(panel, panel.render(request)) for panel in panels if panel]
