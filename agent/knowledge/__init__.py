"""Answers to customers' questions, from a business's FAQ and documents."""
