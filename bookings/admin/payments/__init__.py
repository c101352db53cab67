"""Money received: a booking's payments, the list of them all, and what is unpaid."""
