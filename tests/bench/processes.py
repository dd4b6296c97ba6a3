"""The processes that a benchmark has started, and what they cost."""

import contextlib
import ctypes
import glob
import os
import signal
from collections.abc import Iterable
from pathlib import Path

PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """Keeps servers that leave their parent among this process's descendants."""
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def read(file: Path) -> str:
    """Nothing, for a process that has ended."""
    try:
        return file.read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""


def of_threads(pids: Iterable[int], name: str) -> list[str]:
    # Unlike Path.glob, this passes over a process that ends meanwhile.
    return [read(Path(file)) for pid in pids for file in glob.glob(f"/proc/{pid}/task/*/{name}")]


def descendants() -> list[int]:
    found = [os.getpid()]
    for pid in found:
        found += map(int, " ".join(of_threads([pid], "children")).split())
    return found[1:]


def named(names: tuple[str, ...]) -> list[int]:
    return [pid for pid in descendants() if read(Path(f"/proc/{pid}/comm")).startswith(names)]


def reap() -> None:
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def end_descendants() -> None:
    while pids := descendants():
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        reap()


def total(texts: Iterable[str], key: str) -> int:
    lines = (line for text in texts for line in text.splitlines())
    return sum(int(line.split()[1]) for line in lines if line.startswith(key))


def cpu_seconds(pids: list[int]) -> float:
    return sum(int(text.split()[0]) for text in of_threads(pids, "schedstat") if text) / 1e9


def wake_ups(pids: list[int]) -> int:
    return total(of_threads(pids, "status"), "voluntary_ctxt_switches:")


def memory_kib(pids: list[int]) -> int:
    """The proportional set size, which counts a shared page once."""
    return total((read(Path(f"/proc/{pid}/smaps_rollup")) for pid in pids), "Pss:")
