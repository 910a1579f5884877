"""The unattended service on the robot."""
