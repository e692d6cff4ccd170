"""Figures with their 95% intervals, from rounds in which each contestant was measured once."""

from __future__ import annotations

import dataclasses
import math
import statistics
from typing import Callable, Sequence

BATCHES = 10


@dataclasses.dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3g} [{self.low:.3g}, {self.high:.3g}]"


def student(degrees: int) -> float:
    """The two-sided 95% point of Student's t. From 3 degrees on it is right within 2%."""
    return 1.96 + 2.37 / degrees + 2.82 / degrees**2 + 2.56 / degrees**3


def mean(values: Sequence[float]) -> Estimate:
    centre = statistics.fmean(values)
    margin = student(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))
    return Estimate(centre, centre - margin, centre + margin)


def ratio(above: Sequence[float], below: Sequence[float]) -> Estimate:
    """The ratio of two means of paired values, with its interval by the delta method."""
    base = statistics.fmean(below)
    centre = statistics.fmean(above) / base
    return mean([centre + (own - centre * other) / base for own, other in zip(above, below)])


def median(values: Sequence[float]) -> Estimate:
    """From six values on, these order statistics hold the median whatever the noise."""
    ordered, count = sorted(values), len(values)
    outer = max(0, math.floor((count - 1.96 * math.sqrt(count)) / 2) - 1)
    return Estimate(statistics.median(ordered), ordered[outer], ordered[-1 - outer])


def middle_mean(values: Sequence[float]) -> float:
    """The mean of the middle half, which a burst of noise does not move."""
    quarter = len(values) // 4
    return statistics.fmean(sorted(values)[quarter:len(values) - quarter])


def batches(values: Sequence[float], summary: Callable[[Sequence[float]], float]) -> list[float]:
    """Neighbouring rounds meet the same noise, so only long batches count as independent."""
    borders = [len(values) * number // BATCHES for number in range(BATCHES + 1)]
    return [summary(values[first:end]) for first, end in zip(borders, borders[1:])]
