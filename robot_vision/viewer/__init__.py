"""Overlays, the report and the live view."""
