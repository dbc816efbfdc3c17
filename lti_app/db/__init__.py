"""Connections, locks, leases and wake-ups, and who is acting on the rows."""
