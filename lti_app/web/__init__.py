"""What every page shares: access, layout and template filters."""
