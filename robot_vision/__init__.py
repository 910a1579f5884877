"""The eyes of a robot that rides a power line."""
