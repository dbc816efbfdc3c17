"""Numbers, with their units and forms, and dates and times."""
