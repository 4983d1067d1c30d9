"""What the checks that scan many groups of rows agree on."""

LEVEL = 0.025
"""The chance of any false alarm in one check: half of the 5% promised, since its tests are approximate."""

SMALLEST_SHOWN = 10
"""Rows, or entities where there are any. The figures of fewer would be about identifiable people."""

FEWEST_JUDGED = 30
"""Rows. On fewer, the intervals and tests of an average cannot be relied on."""

MOST_GROUPS = 100
"""Of one column. More than this are ids, not groups."""
LARGEST_SLICE = 0.6  # of the rows and of their weight; past this, the other rows are the slice
