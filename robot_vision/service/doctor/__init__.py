"""The self-check before a ride: each finding with its remedy."""
