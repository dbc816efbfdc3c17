"""The operator's sign-in, the console and the audit log."""
