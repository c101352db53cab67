from bookings.errors import Problem


class Refused(Problem):
    """A guard or the database turned the SQL down. The message holds no data, so a model and the log may see it."""

    code = "query_refused"
    status = 422


class NotUnderstood(Problem):
    code = "not_understood"
    status = 422


class Unavailable(Problem):
    """No other SQL would fare better."""

    code = "unavailable"
    status = 503
