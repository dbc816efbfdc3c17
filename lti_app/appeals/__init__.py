"""A student asks for a person to look at an answer again, and staff reply."""
