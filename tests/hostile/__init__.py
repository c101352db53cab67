"""A hostile model, customers who mostly do not agree, and a judge that shares no code with the agent."""
