"""A reader turns a question and an answer into evidence, which depends on no mark."""
