"""The pages of a course's bank: finding, tagging, picking and exporting questions."""
