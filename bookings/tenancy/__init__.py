"""The two walls between businesses: a scope that the ORM requires, and row-level security under it."""

from .scope import NoScope, current_business_id, in_scope, scope

__all__ = ["NoScope", "current_business_id", "in_scope", "scope"]
