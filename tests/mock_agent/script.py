"""A turn, as the words of its prompt script it (README.md lists them)."""
import os
import re
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from agent import Agent

MENU = ["Pick a model", "❯ 1. Large", "  2. Small", "enter to confirm · esc to cancel"]
NOVEL = ["A quota applies from today.", "[ Agree ]   [ Later ]"]
CHOICE = re.compile(r"[❯› ] \d\. ")


@dataclass
class Dialog:
    kind: str
    lines: list[str]

    def choices(self) -> list[int]:
        """The indices of their lines."""
        return [index for index, line in enumerate(self.lines) if CHOICE.match(line)]

    def selected(self) -> int | None:
        return next((index for index in self.choices() if self.lines[index][0] != " "), None)

    def label(self) -> str:
        index = self.selected()
        return "" if index is None else self.lines[index][5:]

    def move(self, rows: int) -> None:
        if (old := self.selected()) is not None:
            new = self.choices()[(self.choices().index(old) + rows) % len(self.choices())]
            cursor, self.lines = self.lines[old][0], list(self.lines)
            self.lines[old] = " " + self.lines[old][1:]
            self.lines[new] = cursor + self.lines[new][1:]


@dataclass
class Until:
    is_over: Callable[[], bool]


@dataclass
class Ending:
    state: str
    text: str
    #: The file whose appearance ends the work that goes on in the background.
    background: str = ""


#: A string is a line to show.
Step = Dialog | Until | Ending | str


def pause(seconds: float) -> Until:
    end = time.monotonic() + seconds
    return Until(lambda: time.monotonic() >= end)


def file_appears(name: str) -> Until:
    return Until(lambda: os.path.exists(name))


def act(agent: Agent, word: str, value: str) -> Iterator[Step]:
    if word == "slow":
        for tick in range(round(float(value) * 10)):
            yield pause(0.1)
            yield f"tick {tick}"
    elif word == "until":
        yield file_appears(value)
    elif word in ("permission", "question"):
        yield Dialog(word, agent.permission if word == "permission" else agent.question)
    elif word in ("menu", "novel"):
        yield Dialog("dialog", MENU if word == "menu" else NOVEL)
    elif word == "dialog":
        kind, *lines = Path(value).read_text(encoding="utf-8").splitlines()
        yield Dialog(kind, lines)
    elif word == "subagent":
        agent.begin_sub_agent()
        agent.end_sub_agent()
    elif word == "background":
        agent.begin_sub_agent()
    elif word == "files":
        agent.write_companions()
    elif word == "pad":
        for _ in range(int(value)):
            agent.write(dict(type="attachment", payload=dict(text=os.urandom(480).hex())))
    elif word == "garble":
        with open(agent.transcript(), "ab") as transcript:
            transcript.write(b'{"type":"assistant","mess\n')
    elif word == "write":
        Path(value).write_text(value, encoding="utf-8")
        agent.log("wrote", file=os.path.abspath(value))
    elif word == "child":
        child = subprocess.Popen(["sleep", "600"], start_new_session=True)
        agent.log("child", child=child.pid)
    else:
        agent.act(word, value)


def account(agent: Agent, key: str, value: int | None = None) -> int:
    """A number that the agent's API keeps, and that therefore outlives the agent."""
    file = Path.home() / f"mock-{agent.name}-{key}"
    if value is not None:
        file.write_text(str(value))
    return int(file.read_text() or 0) if file.exists() else 0


def play(agent: Agent, prompt: str) -> Iterator[Step]:
    words = re.findall(r"@([a-z]+)(?:=(\S+))?", prompt)
    values = dict(words)
    agent.begin_turn(prompt)
    for word, value in words:
        yield from act(agent, word, value)
    if "limit" in values:
        account(agent, "reset", int(time.time()) + 1 + int(values["limit"]))
    if "overloaded" in values:
        account(agent, "failures", int(values["overloaded"]))
    if time.time() < (resets_at := account(agent, "reset")):
        agent.log("limited", prompt=prompt)
        agent.hit_limit("You've hit your limit", resets_at)
        yield Ending("error", "You've hit your limit")
    elif (failures := account(agent, "failures")) or "error" in values:
        account(agent, "failures", max(failures - 1, 0))
        status = 529 if failures else 400
        agent.fail_turn(f"API Error: {status} mock failure", status)
        yield Ending("error", f"API Error: {status} mock failure")
    elif "stale" in values:
        yield Ending("", "")
    else:
        reply = "ACK " + prompt
        reply += "".join(f"\nline {n}" for n in range(1, int(values.get("lines", 0)) + 1))
        background = values.get("background", "")
        agent.end_turn(reply, 1 if background else 0)
        yield Ending("done", reply, background)
