"""What a class made of each question."""
