"""The serial link to the motion controller."""
