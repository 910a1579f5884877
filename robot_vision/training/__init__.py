"""Data sets, fitting and evaluation."""
