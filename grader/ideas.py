"""Splits a reference into ideas. Light enough for the web process."""

from grader.text.ideas import MAX_IDEAS, suggest_ideas

__all__ = ["MAX_IDEAS", "suggest_ideas"]
