"""What staff see of students' work."""
