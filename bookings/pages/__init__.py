"""The pages that customers see. They need neither cookies nor JavaScript: forms and links carry all state."""
