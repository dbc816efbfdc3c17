"""A course's own model: fitting it, comparing it with the one in use, and storing it as a file.

`examples` and `file` import nothing heavy.
"""
