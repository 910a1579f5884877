"""Fixtures for testing a controller, or vision, without the other."""
