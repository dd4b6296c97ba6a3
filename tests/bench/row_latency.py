"""What a person waits for: the echo of a key, and the screen after attaching."""

import os
import signal
import statistics
import time

from model import BEST_PEER, Figure, Row, Samples, Scale
from subjects import Detach, Subject, keeps_history
from terminal import Terminal
from workloads import END, fill_sessions

ECHO = Figure("key to echo, median", "µs", 1.1, BEST_PEER)
SLOW_ECHO = Figure("key to echo, 99th percentile", "µs")
FIRST_SCREEN = Figure("attach to first full screen", "ms", 1, "tmux")
WHOLE_HISTORY = Figure("attach until the terminal has the history too", "ms")


def echo_times(terminal: Terminal, count: int) -> list[float]:
    terminal.settle()
    times = []
    for _ in range(count + 1):
        start = time.perf_counter()
        terminal.master.write(b"_")
        terminal.read_until(b"_")
        times.append((time.perf_counter() - start) * 1e6)
        # As between keystrokes, everything goes back to sleep.
        while terminal.read(0.005):
            pass
    return times


def echo(subject: Subject, scale: Scale) -> Samples:
    times = echo_times(subject.open("s", ["sh", "-c", "stty raw -echo; exec cat"]), scale(500))
    yield ECHO, statistics.median(times)
    yield SLOW_ECHO, statistics.quantiles(times, n=100, method="inclusive")[-1]


def attach(subject: Subject, scale: Scale) -> Samples:
    fill_sessions(subject, 1)
    for _ in range(scale(10)):
        start = time.perf_counter()
        terminal = subject.attach("s0")
        terminal.read_until(END)
        yield FIRST_SCREEN, (time.perf_counter() - start) * 1e3
        if isinstance(subject, Detach):
            # It alone fills the terminal's scrollback, after which it draws the screen again.
            terminal.read_until(END)
            yield WHOLE_HISTORY, (time.perf_counter() - start) * 1e3
        terminal.settle()
        os.kill(terminal.pid, signal.SIGHUP)
        terminal.settle()


ROWS = [Row("echo", echo), Row("attach", attach, keeps_history, rounds=2)]
