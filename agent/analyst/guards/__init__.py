"""Four guards, each of which holds without the others: the statement, the login, the limits and the server."""
