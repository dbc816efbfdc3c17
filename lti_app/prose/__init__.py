"""The Markdown of prompts and passages, with its pictures and maths."""
