"""Plays whole conversations against the agent, and judges them by the rows that they leave."""
