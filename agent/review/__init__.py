"""What went badly for the agent, and what staff do about it. Also its share of reports and of privacy."""
