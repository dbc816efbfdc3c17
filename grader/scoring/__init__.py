"""Turns evidence and a teacher's marks into an assessment."""
