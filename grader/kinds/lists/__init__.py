"""Lists of items, and questions in labelled parts."""
