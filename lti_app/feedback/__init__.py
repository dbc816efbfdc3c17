"""What a student may be told about an answer."""
