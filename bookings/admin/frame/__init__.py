"""What every office page is built from. docs/office.md shows how to add one."""

from .access import DESK, EVERY_ROLE, OWNERS, Access, OfficeRequest, Role, own_transactions
from .extensions import Attention, Panel
from .fields import DateInput, TimeInput, WordingField, WordsField
from .menu import Menu, Section
from .model_admin import CatalogueAdmin, OfficeAdmin, StackedInline, TabularInline, badge
from .page import FormPage, Page
from .site import site

__all__ = [
    "DESK",
    "EVERY_ROLE",
    "OWNERS",
    "Access",
    "Attention",
    "CatalogueAdmin",
    "DateInput",
    "FormPage",
    "Menu",
    "OfficeAdmin",
    "OfficeRequest",
    "Page",
    "Panel",
    "Role",
    "Section",
    "StackedInline",
    "TabularInline",
    "TimeInput",
    "WordingField",
    "WordsField",
    "badge",
    "own_transactions",
    "site",
]
