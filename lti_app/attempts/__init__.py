"""A student taking a quiz, and reading their feedback."""
