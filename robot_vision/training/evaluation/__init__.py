"""Measuring a model on labelled pictures."""
