"""What the two mock agents have in common: the launch log, and the steps of a conversation."""
import json
import os
import sys
import time
from abc import ABC, abstractmethod
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NoReturn

Record = dict[str, Any]


def timestamp() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def is_switched_off(report: str) -> bool:
    return report in os.environ.get("MOCK_AGENT_WITHOUT", "").split(",")


def refuse(message: str) -> NoReturn:
    print(message, file=sys.stderr)
    sys.exit(1)


def line_of(record: Record) -> bytes:
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"


def append(file: Path, record: Record) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    with open(file, "ab", buffering=0) as out:
        out.write(line_of(record))


def mend_tail(file: Path) -> None:
    """Both agents end a torn last line and write on after it."""
    with open(file, "rb+") as out:
        out.seek(-1, os.SEEK_END)
        if out.read(1) != b"\n":
            out.write(b"\n")


def records_in(data: bytes) -> list[Record]:
    records = []
    for line in data.splitlines():
        try:
            records.append(json.loads(line))
        except ValueError:
            continue
    return records


def read_flags(words: list[str], with_value: str) -> tuple[list[tuple[str, str]], list[str]]:
    """The flags with their values, and the other words."""
    flags = []
    others: list[str] = []
    rest = iter(words)
    for word in rest:
        name, equals, value = word.partition("=")
        if word == "--":
            others += rest
        elif not word.startswith("-"):
            others.append(word)
        else:
            takes_next = name in with_value.split() and not equals
            flags.append((name, next(rest, "") if takes_next else value))
    return flags, others


class Agent(ABC):
    """An agent's files and wording. The constructor reads the command line."""

    name: str
    marker: str
    hint: str
    unknown_command: str
    permission: list[str]
    question: list[str]
    #: It sends OSC 7501 only once the terminal has answered its query.
    asks_before_reporting = False
    #: Its own state stays "working" while only background work goes on.
    reports_background = False

    def __init__(self) -> None:
        self.id = ""
        self.first_prompt = ""
        self.earlier_prompts: list[str] = []
        #: What it may do, in its own words.
        self.mode = ""
        self.model = ""
        #: When it goes on by itself after a usage limit; 0 for never.
        self.continues_at = 0.0

    def log(self, event: str, **fields: Any) -> None:
        file = os.environ.get("MOCK_AGENT_LOG", Path.home() / "mock-agent.jsonl")
        append(Path(file), dict(event=event, agent=self.name, pid=os.getpid(), id=self.id,
                                session=os.environ.get("DETACH_SESSION", ""), mode=self.mode,
                                monotonic_ns=time.monotonic_ns(), **fields))

    def publish(self, state: str, kind: str) -> None:
        """Keeps the state in a file, if this agent has one."""

    def mode_label(self) -> str:
        """What its footer says of the mode."""
        return ""

    def cycle_mode(self) -> None:
        """Shift+Tab."""

    def act(self, word: str, value: str) -> None:
        """A word of a prompt that only this agent knows."""

    def expand(self, command: str) -> bool:
        """Whether a slash command is one of the user's, which starts a turn."""
        return False

    def clean_up(self) -> None:
        """What it removes when it ends by itself."""

    @abstractmethod
    def takes_for_paste(self, typed_bytes: int) -> bool:
        """Whether an Enter read together with that much text is a line break."""

    @abstractmethod
    def command(self, name: str, argument: str) -> bool:
        """Runs a slash command; false if there is none of that name."""

    @abstractmethod
    def write(self, record: Record) -> None: ...

    @abstractmethod
    def transcript(self) -> Path: ...

    @abstractmethod
    def begin_turn(self, prompt: str) -> None: ...

    @abstractmethod
    def end_turn(self, reply: str, background: int) -> None: ...

    @abstractmethod
    def fail_turn(self, message: str, status: int) -> None: ...

    @abstractmethod
    def hit_limit(self, message: str, resets_at: int) -> None: ...

    @abstractmethod
    def interrupt_turn(self) -> None: ...

    @abstractmethod
    def begin_sub_agent(self) -> None: ...

    @abstractmethod
    def end_sub_agent(self) -> None: ...

    @abstractmethod
    def write_companions(self) -> None: ...
