"""Reading and writing people's files: plain functions between bytes and frozen dataclasses."""
