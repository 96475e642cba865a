"""The one rule by which a measurement bears out a claim or a prediction, or does not."""

from math import inf
from typing import NamedTuple

from neighborlab.intervals import Interval

HOLDS, INCONCLUSIVE, FAILS = "holds", "inconclusive", "does not hold"


class Region(NamedTuple):
    """The values that a measurement has if the claim is true."""

    low: float = -inf
    high: float = inf

    def judge(self, measured: Interval | float) -> str:
        """Only a whole interval decides. A plain number is a fact about all the rows, and has none."""
        _, low, high = measured if isinstance(measured, Interval) else [measured] * 3
        if self.low < low and high < self.high:
            return HOLDS
        if high < self.low or self.high < low:
            return FAILS
        return INCONCLUSIVE


MORE, LESS = Region(low=0), Region(high=0)
SIMILAR = Region(-1, 1)  # In points of accuracy: about one standard error on Seeley's 1,000 images.


def all_of(*rulings: str) -> str:
    """Return the ruling on a claim that needs several measurements: that of the least favorable."""
    return max(rulings, key=[HOLDS, INCONCLUSIVE, FAILS].index)
