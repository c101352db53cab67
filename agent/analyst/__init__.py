"""Answers questions about a business with one guarded SELECT. docs/analyst.md describes the guards."""
