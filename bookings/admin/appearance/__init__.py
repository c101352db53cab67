"""The logo, the colour and the allowed sites of the customer pages."""
