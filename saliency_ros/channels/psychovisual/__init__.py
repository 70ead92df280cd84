"""Le Meur's spatial channels."""
