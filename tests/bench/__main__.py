"""Measures detach and its peers in turn, and prints medians and ratios.

Each row_*.py beside this file lists its benchmarks in ROWS; a new file needs no other change.
"""

import argparse
import contextlib
import importlib
import os
import statistics
import sys
from collections import defaultdict, deque
from collections.abc import Iterator
from pathlib import Path

import processes
from model import BEST_PEER, Figure, Row, Scale
from subjects import BASELINE, Detach, Subject, all_subjects


def find_rows() -> dict[str, Row]:
    files = sorted(Path(__file__).parent.glob("row_*.py"))
    return {row.name: row for file in files for row in importlib.import_module(file.stem).ROWS}


def verdict(figure: Figure, medians: dict[str, float]) -> str:
    if figure.target is None or "detach" not in medians:
        return ""
    value, unit = medians["detach"], figure.unit
    if figure.against:
        peers = {
            name: median
            for name, median in medians.items()
            if name.startswith(figure.against)
            or (figure.against == BEST_PEER and name not in ("detach", BASELINE, "bare pty"))
        }
        if not peers:
            return ""
        best = (max if figure.higher_is_better else min)(peers, key=peers.__getitem__)
        value, unit = value / peers[best], f"x {best}"
    met = value >= figure.target if figure.higher_is_better else value <= figure.target
    bound = "at least" if figure.higher_is_better else "at most"
    return f"{value:.2f} {unit}; target {bound} {figure.target:g}: {'met' if met else 'MISSED'}"


def noise(samples: dict[str, list[float]], unit: float) -> str:
    """Where the middle half of the samples of each lies, in multiples of `unit`."""
    if len(samples[BASELINE]) < 3:
        return ""
    ranges = []
    for name in "detach", BASELINE:
        low, _, high = statistics.quantiles(samples[name], method="inclusive")
        ranges.append(f"{name} {low / unit:.2f} to {high / unit:.2f}")
    return f" (middle half: {', '.join(ranges)})"


def take_turns(
    row: Row, subjects: list[Subject], scale: Scale
) -> Iterator[tuple[Subject, Figure, float]]:
    with contextlib.ExitStack() as homes:
        for subject in subjects:
            homes.enter_context(subject.fresh())
        queue = deque((subject, row.measure(subject, scale)) for subject in subjects)
        while queue:
            subject, samples = queue.popleft()
            os.chdir(subject.home)
            if sample := next(samples, None):
                yield subject, *sample
                queue.append((subject, samples))


def run(row: Row, subjects: list[Subject], scale: Scale, rounds: int) -> None:
    samples: dict[Figure, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    suited = list(filter(row.suits, subjects))
    for group in ([suited] if row.side_by_side else [[subject] for subject in suited]) * rounds:
        for subject, figure, value in take_turns(row, group, scale):
            samples[figure][subject.name].append(value)
    for figure, by_subject in samples.items():
        medians = {name: figure.summary(values) for name, values in by_subject.items()}
        print(f"{figure.title} ({figure.unit})")
        print("   ", " | ".join(f"{name} {median:,.1f}" for name, median in medians.items()))
        if medians.get(BASELINE):
            ratio = medians["detach"] / medians[BASELINE]
            print(f"    {ratio:.2f} x {BASELINE}{noise(by_subject, medians[BASELINE])}")
        if judgement := verdict(figure, medians):
            print("   ", judgement)
    sys.stdout.flush()


def main() -> None:
    rows = find_rows()
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(rows)}")
    parser.add_argument("--detach", type=Path, required=True, help="the program to measure")
    parser.add_argument("--baseline", type=Path, help="an older detach to measure beside it")
    parser.add_argument("--tmux", action="append", default=[], help="another tmux to measure")
    parser.add_argument("--only", metavar="SUBJECT,...", help="as in detach,tmux,bare")
    parser.add_argument("--scale", type=float, default=1, help="multiplies sizes and counts")
    parser.add_argument("--rounds", type=int, help="how often each subject has its turn")
    options = parser.parse_args()
    if unknown := set(options.rows) - set(rows):
        parser.error(f"no row is called {', '.join(unknown)}; they are {', '.join(rows)}")

    subjects = all_subjects(options.detach.resolve(), options.tmux)
    if options.baseline:
        subjects.insert(1, Detach(options.baseline.resolve()))
        subjects[1].name = BASELINE
    if options.only:
        subjects = [s for s in subjects if s.name.startswith(tuple(options.only.split(",")))]
    processes.adopt_orphans()
    for name in options.rows or rows:
        run(rows[name], subjects, Scale(options.scale), options.rounds or rows[name].rounds)


main()
