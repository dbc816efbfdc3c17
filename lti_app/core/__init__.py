"""What every other folder may use. It knows nothing of the database or the web."""
