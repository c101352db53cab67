"""Commands in, typed outcomes out. Nothing here reads the customer's text or writes a sentence for them."""
