"""The routes that an LMS calls, and what a launch does to people, courses and quizzes."""
