"""Playing a file of marked answers through the marking queue, to see what it would ask."""
