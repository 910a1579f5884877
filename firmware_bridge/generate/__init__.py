"""Everything that is derived from messages.py."""
