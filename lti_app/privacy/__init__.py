"""Exporting and erasing students' data."""
