"""From sightings over time to what the robot may do."""
