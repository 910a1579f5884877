"""Replay, scoring and timing."""
