"""What a benchmark is made of."""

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
