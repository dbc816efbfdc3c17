"""Answer kinds: how a question's answers are compared with its references.

The kinds and their settings are in `grader.kind_settings`. Three modules are for use from outside:

- `suggestion`: the kind and settings that a prompt and its references call for.
- `description`: a line for the teacher, and how a student's number or formula is read.
- `marking`: marks answers by a final kind, with the types in `results`.
"""
