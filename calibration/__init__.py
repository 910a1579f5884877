"""Lens, mount and range calibration: fitting and files."""
