"""What a benchmark is made of."""

import statistics
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from subjects import Subject

BEST_PEER = "the best peer"


@dataclass(frozen=True)
class Figure:
    title: str
    unit: str
    # The target bounds detach's figure or, with `against`, its ratio to the best subject whose
    # name starts so.
    target: float | None = None
    against: str = ""
    higher_is_better: bool = False
    summary: Callable[[list[float]], float] = statistics.median


@dataclass(frozen=True)
class Scale:
    factor: float

    def __call__(self, count: int) -> int:
        return max(1, round(count * self.factor))


Samples = Iterator[tuple[Figure, float]]


@dataclass(frozen=True)
class Row:
    name: str
    # Gets a subject with no sessions, and may give a figure any number of times.
    measure: Callable[[Subject, Scale], Samples]
    suits: Callable[[Subject], bool] = lambda _: True
    rounds: int = 5
    # The subjects run together and take turns sample by sample. A short wait depends so much on
    # the machine's state that only neighbours in time can be compared.
    side_by_side: bool = False
