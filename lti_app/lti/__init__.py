"""LTI 1.3, and the quirks of each LMS."""
