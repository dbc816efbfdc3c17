"""The Shortmark web application and command line."""
