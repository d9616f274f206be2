"""The switch that the seeded copy of the source asks before each fault. At most one is on."""

import os

# The fault's number is in the environment, so that the processes that a test starts have it too.
VARIABLE = "SEEDED_FAULT"

reached = set()  # the numbers of the faults whose place in the source has been run


def is_on(number):
    reached.add(number)
    return os.environ.get(VARIABLE) == str(number)
