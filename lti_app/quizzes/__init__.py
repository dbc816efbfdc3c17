"""Writing quizzes."""
