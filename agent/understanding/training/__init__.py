"""The classifier's training messages, and `make classifier`, which learns from them."""
