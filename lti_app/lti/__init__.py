"""The LTI protocol: messages, keys, registration and services."""
