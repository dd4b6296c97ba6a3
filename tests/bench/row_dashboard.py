"""The dashboard and the picker with 500 live sessions: the first frame, a key, and idling."""

import os
import time

import processes
from model import Figure, Row, Samples, Scale
from subjects import Detach, Subject
from terminal import Terminal

PROGRAM = ["sh", "-c", "seq 100; exec sleep 100000"]
POINTER = "❯".encode()
IDLE_SECONDS = 10


def measure(subject: Subject, scale: Scale) -> Samples:
    assert isinstance(subject, Detach)
    count = scale(500)
    for index in range(count):
        subject.spawn(f"s{index}", PROGRAM)
    # Until then their output counts as work, and each has a change of state to come.
    time.sleep(6)
    daemon = processes.named(("detachd",))
    for command, quit_key in (("ui", b"q"), ("pick", b"\x1b")):
        title = f"detach {command} with {count} sessions"
        for visit in range(5):
            used, start = processes.cpu_seconds(daemon), time.perf_counter()
            terminal = Terminal([subject.program, command], subject.environment)
            terminal.read_until(POINTER)
            yield Figure(f"{title}: first frame", "ms", 100), (time.perf_counter() - start) * 1e3
            used = processes.cpu_seconds([*daemon, terminal.pid]) - used
            yield Figure(f"{title}: CPU for it, with the supervisor's", "ms", 100), used * 1e3
            terminal.settle()
            if visit == 0:
                yield from press_keys(terminal, title)
                yield from rest(terminal, title)
            terminal.master.write(quit_key)
            terminal.settle()
            os.waitpid(terminal.pid, 0)


def press_keys(terminal: Terminal, title: str) -> Samples:
    for key in (b"\x1bOB", b"\x1bOA") * 25:
        used, start = processes.cpu_seconds([terminal.pid]), time.perf_counter()
        terminal.master.write(key)
        terminal.read_until(POINTER)
        yield Figure(f"{title}: key to frame", "ms", 16), (time.perf_counter() - start) * 1e3
        while terminal.read(0.05):
            pass
        used = processes.cpu_seconds([terminal.pid]) - used
        yield Figure(f"{title}: CPU for a key and all that follows", "ms", 16), used * 1e3


def rest(terminal: Terminal, title: str) -> Samples:
    before = processes.wake_ups([terminal.pid])
    time.sleep(IDLE_SECONDS)
    woken = processes.wake_ups([terminal.pid]) - before
    yield Figure(f"{title}: wake-ups while idle", "a second", 1), woken / IDLE_SECONDS


ROWS = [Row("dashboard", measure, lambda subject: isinstance(subject, Detach), rounds=1)]
