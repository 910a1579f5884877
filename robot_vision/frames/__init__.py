"""Pictures with their times, and where they come from."""
