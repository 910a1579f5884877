"""What one picture shows: its health, our wire, and what is on it."""
