"""The settings file: its keys, their defaults, and reading it."""
