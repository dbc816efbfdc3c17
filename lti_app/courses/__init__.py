"""The people of a course, and quizzes that arrive by copying."""
