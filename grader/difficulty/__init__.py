"""The question check: how far matching a question's words leads to its answer in a passage."""
