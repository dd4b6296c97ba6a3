"""What a person waits for: the echo of a key, and the screen after attaching."""

import os
import signal
import statistics
import time
from collections.abc import Iterator

from model import BEST_PEER, Figure, Row, Samples, Scale
from subjects import Detach, Subject, keeps_history
from terminal import Terminal
from workloads import END, fill_sessions

ECHO = Figure("key to echo, median", "µs", 1, BEST_PEER)
SLOW_ECHO = Figure(
    "key to echo, 99th percentile",
    "µs",
    summary=lambda times: statistics.quantiles(times, n=100, method="inclusive")[-1],
)
FIRST_SCREEN = Figure("attach to first full screen", "ms", 0.8, "tmux")
WHOLE_HISTORY = Figure("attach until the terminal has the history too", "ms")


def echo_times(terminal: Terminal, count: int) -> Iterator[float]:
    terminal.settle()
    for _ in range(count + 1):
        start = time.perf_counter()
        terminal.master.write(b"_")
        terminal.read_until(b"_")
        elapsed = time.perf_counter() - start
        # As between keystrokes, everything goes back to sleep.
        while terminal.read(0.005):
            pass
        yield elapsed * 1e6


def echo(subject: Subject, scale: Scale) -> Samples:
    terminal = subject.open("s", ["sh", "-c", "stty raw -echo; exec cat"])
    for elapsed in echo_times(terminal, scale(500)):
        yield ECHO, elapsed
        yield SLOW_ECHO, elapsed


def attach(subject: Subject, scale: Scale) -> Samples:
    fill_sessions(subject, 1)
    for _ in range(scale(10)):
        start = time.perf_counter()
        terminal = subject.attach("s0")
        terminal.read_until(END)
        samples = [(FIRST_SCREEN, (time.perf_counter() - start) * 1e3)]
        if isinstance(subject, Detach):
            # It alone fills the terminal's scrollback, after which it draws the screen again.
            terminal.read_until(END)
            samples.append((WHOLE_HISTORY, (time.perf_counter() - start) * 1e3))
        terminal.settle()
        os.kill(terminal.pid, signal.SIGHUP)
        terminal.settle()
        yield from samples


ROWS = [
    Row("echo", echo, side_by_side=True),
    Row("attach", attach, keeps_history, rounds=4, side_by_side=True),
]
