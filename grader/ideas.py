"""Splits a reference into ideas. Light enough for the web process."""

from grader.text.clauses import MAX_IDEAS
from grader.text.splitting import suggest_ideas

__all__ = ["MAX_IDEAS", "suggest_ideas"]
