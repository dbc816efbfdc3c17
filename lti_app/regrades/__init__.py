"""Changes to grades already given, each previewed before it is made."""
