"""Refits the shipped weights from public data: `python -m grader.fitting`."""
