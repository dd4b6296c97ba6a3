"""What 1,000 sessions cost, and whether they sleep, beside queues, worktrees and a search index."""

import time

import processes
from model import Figure, Row, Samples, Scale
from row_fleet import growth
from row_worktrees import MOCK_AGENT, is_current, make_repository
from subjects import Detach, Subject
from workloads import IDLE

TASKS = 15
WAKE_UPS = Figure("wake-ups of all idle sessions, with queues, worktrees and search", "a second", 0)


def in_use(subject: Subject, scale: Scale) -> Samples:
    assert isinstance(subject, Detach)
    project = subject.home / "project"
    make_repository(subject, project, 100)
    subject.environment["DETACH_CLAUDE_BIN"] = str(MOCK_AGENT)
    detach = [subject.program, "--cwd", str(project)]
    for name in (f"task{index}" for index in range(TASKS)):
        subject.run([*detach, "claude", "-d", "-n", name, "--worktree", name])
        subject.run([*detach, "ask", name, f"begin @write={name}"])
        subject.run([*detach, "queue", name, "--at", "2d", "go on"])
    subject.run([*detach, "search", "begin"])

    yield from growth("in-use", IDLE, 1000).measure(subject, scale)
    subject.run([*detach, "search", "begin"])
    time.sleep(40)  # The timeouts of the requests so far have to run out.
    pids, seconds = subject.pids(), 10
    before = processes.wake_ups(pids)
    time.sleep(seconds)
    yield WAKE_UPS, (processes.wake_ups(pids) - before) / seconds


ROWS = [Row("many-in-use", in_use, is_current, rounds=1)]
