"""What is measured of an answer, given its question and a reference."""
