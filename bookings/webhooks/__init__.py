"""Tells a business's own programs about bookings and hand-overs, as the Standard Webhooks specification asks."""
