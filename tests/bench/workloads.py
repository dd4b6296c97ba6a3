"""Seeded output for the sessions, and programs that write it on cue."""

import functools
import os
import random
import string
import time
from pathlib import Path

from subjects import HISTORY_LINES, Subject
from terminal import PATIENCE_SECONDS

END = b"THE-END"
IDLE = ["sleep", "1d"]


def sentences(count: int) -> list[str]:
    """About 62 bytes each, of 5,000 words with the skewed frequencies of prose."""
    chance = random.Random(1)
    letters = string.ascii_lowercase
    words = ["".join(chance.choices(letters, k=chance.randint(2, 9))) for _ in range(5000)]
    drawn = chance.choices(words, [1 / rank for rank in range(1, 5001)], k=count * 9)
    return [f"{line:05} " + " ".join(drawn[line * 9:line * 9 + 9]) for line in range(count)]


@functools.cache
def plain_lines() -> bytes:
    return "".join(f"{line}\n" for line in sentences(HISTORY_LINES)).encode()


@functools.cache
def agent_frames() -> bytes:
    """As an agent draws: up, erase, repaint in true colour, and now and then a line that stays."""
    lines = sentences(3000)
    frames = []
    for number, line in enumerate(lines):
        rows = [f"\x1b[1m●\x1b[22m {line}"] if number % 5 == 0 else []
        rows += [
            f"\x1b[38;2;215;{number % 256};87m{'✻✽✶✳'[number % 4]} Thinking…\x1b[39m "
            f"\x1b[2m({number}s · ↓ {number * 7} tokens)\x1b[22m",
            f"\x1b[48;2;55;55;55m\x1b[38;2;255;255;255m 漢字かな 🚀 {lines[-number]}\x1b[m",
            f"\x1b[38;2;136;136;136m{'─' * 40}\x1b[39m",
            f"❯ {line[:30]}\x1b[7m \x1b[27m",
        ]
        body = "".join(f"\x1b[2K{row}\n" for row in rows)
        frames.append(f"\x1b[?2026h\x1b[4A{body}\x1b[?2026l")
    return "".join(frames).encode()


class Writer:
    """A program that waits for its cue, writes `data` and then END, and stays."""

    def __init__(self, data: bytes) -> None:
        Path("data").write_bytes(data + b"\n" + END + b"\n")
        for pipe in ("cue", "done"):
            os.mkfifo(pipe)
        self.program = ["sh", "-c", "read _ <cue; cat data; echo >done; exec sleep 1d"]

    def start(self) -> float:
        with open("cue", "w") as cue:
            cue.write("\n")
            return time.perf_counter()

    def await_end(self) -> None:
        Path("done").read_text()


def fill_sessions(subject: Subject, count: int) -> None:
    """Starts s0, s1... with a full history each, and lets them come to rest."""
    Path("history").write_bytes(plain_lines() + END + b"\n")
    for index in range(count):
        subject.spawn(f"s{index}", ["sh", "-c", "cat history; echo >>filled; exec sleep 1d"])
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not Path("filled").exists() or Path("filled").stat().st_size < count:
        if time.monotonic() > deadline:
            raise TimeoutError(f"{subject.name} did not take in its history")
        time.sleep(0.05)
    time.sleep(3)
