"""How fast a program can write, with nobody attached and through to a terminal."""

import time
from collections.abc import Callable

import processes
from model import Figure, Row, Samples, Scale
from subjects import Subject
from workloads import END, Writer, agent_frames, plain_lines


def drain(kind: str, workload: Callable[[], bytes], attached: bool) -> Row:
    title = f"{kind} output, {'attached' if attached else 'detached'}"
    speed = Figure(title, "MB/s", 0.95, "dtach" if attached else "bare", higher_is_better=True)
    cost = Figure(title, "CPU ms per MB")

    def measure(subject: Subject, scale: Scale) -> Samples:
        data = workload() * scale(20_000_000 // len(workload()))
        writer = Writer(data)
        if attached:
            terminal = subject.open("s", writer.program)
            terminal.settle()
        else:
            subject.spawn("s", writer.program)
        pids = subject.pids()
        cpu_before = processes.cpu_seconds(pids)
        start = writer.start()
        if attached:
            terminal.read_until(END)
        writer.await_end()
        yield speed, len(data) / 1e6 / (time.perf_counter() - start)
        if pids:
            yield cost, (processes.cpu_seconds(pids) - cpu_before) * 1e9 / len(data)

    # Many short turns, so that a change in the machine's speed meets every subject alike.
    return Row(f"{'attached' if attached else 'detached'}-{kind}", measure, rounds=15)


ROWS = [
    drain(kind, workload, attached)
    for attached in (False, True)
    for kind, workload in (("plain", plain_lines), ("styled", agent_frames))
]
