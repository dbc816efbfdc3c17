"""Which answer a teacher marks next, and when they can stop. Imports nothing heavy."""
