"""The one source of chance for draws and random checks, so that tests can seed it."""

from random import Random, SystemRandom

# It has no state, so processes forked from one parent draw differently.
RANDOM: Random = SystemRandom()
