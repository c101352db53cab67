"""The questions that need no model. Every word must be accounted for: what is not understood is never guessed."""
