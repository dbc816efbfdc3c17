"""The rules that turn assessments and marks into grades."""
