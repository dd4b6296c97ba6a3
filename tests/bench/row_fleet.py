"""What many sessions cost: memory, wake-ups, the time of a command, and how those grow."""

import os
import signal
import statistics
import time

import processes
from model import Figure, Row, Samples, Scale
from subjects import Detach, Multiplexer, Subject, keeps_history
from workloads import IDLE, fill_sessions

MEMORY = Figure("memory for each session with a full history", "KiB", 0.08, "tmux")
WAKE_UPS = Figure("wake-ups of all idle sessions", "a second", 1)


def idle(subject: Subject, scale: Scale) -> Samples:
    count, seconds = scale(100), 10
    fill_sessions(subject, count)
    time.sleep(4)  # A session counts as working for five seconds after its last output.
    pids = subject.pids()
    yield MEMORY, processes.memory_kib(pids) / count
    before = processes.wake_ups(pids)
    time.sleep(seconds)
    yield WAKE_UPS, (processes.wake_ups(pids) - before) / seconds


def commands(subject: Subject, scale: Scale) -> Samples:
    assert isinstance(subject, Multiplexer)
    fill_sessions(subject, scale(100))
    for _ in range(scale(100)):
        yield Figure("list", "ms", 0.7, "tmux"), subject.list_sessions() * 1e3
    for _ in range(scale(100)):
        yield Figure("read", "ms", 0.7, "tmux"), subject.read_screen("s0") * 1e3
    for index in range(scale(20)):
        yield Figure("spawn", "ms", 0.7, "tmux"), subject.spawn(f"new{index}", IDLE) * 1e3


def costs(subject: Detach, program: list[str], first: int, count: int) -> dict[str, float]:
    """Starts the sessions from `first` on, so that there are `count`."""
    spawns = [subject.spawn(f"s{index}", program) for index in range(first, count)]
    time.sleep(3)
    processes.reap()
    return {
        "spawn": statistics.median(spawns[-50:]),
        "read": statistics.median(subject.read_screen("s0") for _ in range(20)),
        "list for each": statistics.median(subject.list_sessions() for _ in range(9)) / count,
        "memory for each": processes.memory_kib(subject.pids()) / count,
    }


def growth(kind: str, program: list[str], most: int) -> Row:
    def measure(subject: Subject, scale: Scale) -> Samples:
        assert isinstance(subject, Detach)
        few, many = scale(100), scale(100) + scale(most - 100)
        early, late = costs(subject, program, 0, few), costs(subject, program, few, many)
        for name in early:
            title = f"{name}, {many} {kind} sessions against {few}"
            yield Figure(title, "times", 1.5), late[name] / early[name]
        for count, times in (few, early), (many, late):
            for name, factor in ("spawn", 1), ("read", 1), ("list for each", count):
                title = f"{name.split()[0]} with {count} {kind} sessions"
                yield Figure(title, "ms"), times[name] * factor * 1e3
        (daemon,) = processes.named(("detachd",))
        os.kill(daemon, signal.SIGKILL)
        os.waitpid(daemon, 0)
        restart = Figure(f"supervisor's restart with {many} {kind} sessions", "s", 2)
        yield restart, subject.list_sessions()

    return Row(f"many-{kind}", measure, lambda subject: isinstance(subject, Detach), rounds=1)


ROWS = [
    Row("idle", idle, keeps_history, rounds=1),
    Row("commands", commands, lambda subject: isinstance(subject, Multiplexer), side_by_side=True),
    growth("live", IDLE, 1000),
    growth("finished", ["true"], 10_000),
]
