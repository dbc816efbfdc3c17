"""Answer kinds: how a question's answers are compared with its references.

Four modules are for use from outside:

- `settings`: the kinds, and what a teacher can set for each.
- `suggestion`: the kind and settings that a prompt and its references call for.
- `description`: a line for the teacher, and how a student's number or formula is read.
- `marking`: marks answers, with the types in `results`.

Nothing is imported here, so that `grader.types` can import `settings`.
"""
