"""What watching for agents outside detach costs. It runs in a pid namespace of its own."""

import json
import os
import pty
import statistics
import subprocess
import sys
import time
from pathlib import Path

import processes
from model import Figure, Row, Samples, Scale
from subjects import Detach, Subject

TESTS = Path(__file__).resolve().parent.parent
FIGURES = {
    "cpu": Figure("watch, with 1,000 processes and 10 more a second", "millionths of a core", 1000),
    "notice": Figure("the longest that a new agent was not on record", "s", 2),
    "auto": Figure("restore --auto with nothing to do", "ms", 5),
    "scan": Figure("scan", "ms"),
}


def cpu_seconds(pid: int) -> float:
    """From the process's own clock, which also counts the threads that have ended."""
    return time.clock_gettime(~pid << 3 | 2)


def time_to_notice(subject: Detach) -> float:
    """Starts an agent in a terminal of its own, and counts from when it shows its conversation."""
    state = subject.home / ".local/state/detach"
    before = len(list(state.glob("outside/*/*/agent.json")))
    pid, _ = pty.fork()
    if pid == 0:
        os.execve(TESTS / "mock_agent/claude", ["claude", "hello"], subject.environment)
    while not (subject.home / f".claude/sessions/{pid}.json").exists():
        time.sleep(0.01)
    start = time.perf_counter()
    while len(list(state.glob("outside/*/*/agent.json"))) == before:
        time.sleep(0.01)
    return time.perf_counter() - start


def measure_alone(subject: Detach, scale: Scale) -> dict[str, float]:
    for _ in range(scale(1000)):
        os.posix_spawnp("sleep", ["sleep", "600"], subject.environment)
    subject.run([subject.program, "watch", "on"])
    figures = {"notice": max(time_to_notice(subject) for _ in range(5))}
    for name, words in (("auto", ["restore", "--auto"]), ("scan", ["scan"])):
        runs = [subject.run([subject.program, *words]) for _ in range(21)]
        figures[name] = statistics.median(runs) * 1e3
    time.sleep(6)  # New agents get a few more looks.
    (daemon,) = processes.named(("detachd",))
    start, before = time.perf_counter(), cpu_seconds(daemon)
    for _ in range(300):
        subject.run(["true"])
        time.sleep(0.1)
    return figures | {"cpu": (cpu_seconds(daemon) - before) / (time.perf_counter() - start) * 1e6}


def watch(subject: Subject, scale: Scale) -> Samples:
    assert isinstance(subject, Detach)
    command = [sys.executable, "-B", __file__, subject.program, str(scale.factor)]
    figures = json.loads(subprocess.check_output([str(TESTS / "outside/alone"), *command]))
    for name, figure in FIGURES.items():
        yield figure, figures[name]


ROWS = [Row("outside", watch, lambda subject: isinstance(subject, Detach), rounds=1)]

if __name__ == "__main__":
    processes.adopt_orphans()
    detach = Detach(Path(sys.argv[1]))
    with detach.fresh():
        print(json.dumps(measure_alone(detach, Scale(float(sys.argv[2])))))
