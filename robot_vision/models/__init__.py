"""The model file, and scoring from its plain arrays."""
