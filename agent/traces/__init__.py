"""What happened in each turn, for the office and, if the operator asks for it, for LangSmith."""
