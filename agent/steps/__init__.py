"""What follows from the details known, with no planner's say: search, hold, read back, or ask for what is missing."""
