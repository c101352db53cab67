"""The REST API. `base.BusinessView` takes a request through every step; a view only calls an action or a query."""
