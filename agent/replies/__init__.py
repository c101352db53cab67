"""Every word that the agent says: translated templates, filled from state and from the business's own text."""
