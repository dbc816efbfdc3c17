"""Bringing a quiz to an end."""
