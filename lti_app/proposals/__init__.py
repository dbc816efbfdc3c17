"""The second reader's drafts for a question, for its author to accept or edit."""
