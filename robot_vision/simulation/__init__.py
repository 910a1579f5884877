"""A rendered power line, and a robot that rides it."""
