"""Gets scores into the gradebook."""
