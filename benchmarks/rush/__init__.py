"""A deadline rush on real processes. See docs/capacity.md."""
