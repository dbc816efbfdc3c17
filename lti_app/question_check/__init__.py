"""The question check, in the editor."""
