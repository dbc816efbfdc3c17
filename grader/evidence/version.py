"""Apart from the rules, so that a cache can be pruned without loading them."""

# Raise this when a rule decides otherwise, so that cached evidence is passed over. Models do not
# depend on it. A change to the features takes a new reader instead.
RULES_VERSION = 12
