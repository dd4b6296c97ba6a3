"""The terminal side of a mock agent: an input box, dialogs, OSC 7501 and signals."""
import base64
import os
import random
import re
import select
import signal
import sys
import termios
import time
import tty
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import NoReturn

from agent import Agent, is_switched_off, refuse
from script import Dialog, Ending, Step, Until, play

TRUST = ["Trust this folder?", "❯ 1. Yes, I trust this folder", "  2. No, exit",
         "enter to confirm · esc to cancel"]
SUMMARY = ["This session is 3d old and 150k tokens.", "❯ 1. Resume from summary (recommended)",
           "  2. Resume full session as-is", "  3. Don't ask me again",
           "Enter to confirm · Esc to cancel"]
PASTE_START, PASTE_END = b"\x1b[200~", b"\x1b[201~"
KEY = re.compile(rb"\x1b\[200~.*?\x1b\[201~|\x1b\[[0-?]*[ -/]*[@-~]|\x1b\].*?(?:\x07|\x1b\\)"
                 rb"|[^\x00-\x1f\x7f]+|.", re.S)
ARROWS = {b"\x1b[A": -1, b"\x1b[B": 1}
POLL_SECONDS = 0.02


def send(text: str) -> None:
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


class Tui:
    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.draft = b""
        self.unread = b""
        self.queued: list[str] = []
        self.turn: Iterator[Step] | None = None
        self.waiting: Dialog | Until | None = None
        self.background = ""
        self.drawn_rows = 0
        self.may_report = not agent.asks_before_reporting
        self.state = ("idle", "")
        self.text_read_at = 0.0
        self.is_suspended = False
        self.is_sluggish = "MOCK_AGENT_SLUGGISH" in os.environ
        self.stalls = random.Random(1)
        self.modes = termios.tcgetattr(0)

    def report(self, state: str, kind: str = "", message: str = "") -> None:
        self.state = (state, kind)
        self.agent.log("state", state=state)
        if kind != "trust":
            self.agent.publish(state, kind)
        if self.may_report and not is_switched_off("osc") and kind != "trust":
            details = f":kind={kind}" if kind else ""
            details += f":msg={base64.b64encode(message.encode()).decode()}" if message else ""
            send(f"\x1b]7501;state={state}:app={self.agent.name}{details}\x1b\\")

    def box(self, width: int) -> list[str]:
        rule = "─" * width
        if isinstance(self.waiting, Dialog):
            lines = self.waiting.lines
            return [rule] + [line[at:at + width] for line in lines
                             for at in range(0, len(line), width)]
        typed = [line[:width - 2] for line in self.draft.decode(errors="replace").split("\n")[:3]]
        first = typed[0] if self.draft else f"\x1b[2m{self.agent.hint[:width - 2]}\x1b[22m"
        footer = "esc to interrupt" if self.turn else "? for shortcuts"
        if self.background and self.agent.reports_background:
            footer += " · 1 background task"
        if self.agent.continues_at:
            footer = "Usage limit reached"
        footer += self.agent.mode_label()
        return [rule, f"{self.agent.marker} {first}", *("  " + line for line in typed[1:]), rule,
                f"  {footer}"[:width]]

    def draw(self, history: str = "") -> None:
        """Puts `history` into the scrollback, and the box below it."""
        rows = self.box(max(os.get_terminal_size(1).columns, 10))
        up = f"\x1b[{self.drawn_rows - 1}A" if self.drawn_rows > 1 else ""
        shown = [line[:500] for line in history.splitlines()]
        send(f"{up}\r\x1b[J" + "\r\n".join(shown + rows))
        self.drawn_rows = len(rows)

    def submit(self, prompt: str) -> None:
        if self.turn:
            self.queued.append(prompt)
            return
        name, _, argument = prompt.partition(" ")
        if name in ("/exit", "/quit"):
            self.leave(0)
        if name.startswith("/") and not self.agent.expand(name[1:]):
            is_known = self.agent.command(name[1:], argument)
            self.draw(prompt if is_known else f"{self.agent.unknown_command}{name}")
            self.report("idle")
            self.agent.log("command", command=prompt)
            return
        self.agent.log("prompt", prompt=prompt, model=self.agent.model)
        self.agent.continues_at = 0
        self.turn = play(self.agent, prompt)
        self.report("working")
        self.draw(f"{self.agent.marker} {prompt}")
        self.advance()

    def advance(self) -> None:
        self.waiting = None
        while self.turn and not self.waiting:
            step = next(self.turn)
            if isinstance(step, str):
                self.draw(step)
            elif isinstance(step, Ending):
                self.finish(step)
            else:
                self.waiting = step
        if self.waiting:
            self.draw()
        if isinstance(self.waiting, Dialog):
            self.report("blocked", self.waiting.kind)

    def finish(self, ending: Ending) -> None:
        self.turn = self.waiting = None
        self.background = ending.background or self.background
        self.draw(ending.text)
        if ending.state and not (self.background and self.agent.reports_background):
            self.report(ending.state, message=ending.text if ending.state == "error" else "")

    def finish_background(self) -> None:
        self.background = ""
        self.agent.end_sub_agent()
        if self.agent.reports_background:
            self.submit("<task-notification>")

    def answer(self, dialog: Dialog, key: bytes) -> None:
        self.agent.log("dialog_key", key=key.decode(errors="replace"))
        if dialog.lines[0] == "Deaf":
            return
        if key == b"\r":
            self.agent.log("chose", label=dialog.label())
            key = b"n" if dialog.label().startswith("No") else b"y"
        if key in ARROWS:
            dialog.move(ARROWS[key])
            self.draw()
        elif key in (b"y", b"1"):
            self.waiting = None
            self.draw()
            self.report("working" if self.turn else "idle")
            self.advance()
        elif key in (b"\x1b", b"n", b"2"):
            if dialog.kind == "trust":
                self.leave(1)
            self.interrupt()

    def interrupt(self) -> None:
        self.agent.interrupt_turn()
        self.finish(Ending("idle", "Interrupted"))

    def press(self, key: bytes, typed_bytes: int) -> None:
        if key.startswith(b"\x1b]7501;?"):
            self.may_report = True
            self.report(*self.state)
        elif key == b"\x1b[Z" and not self.waiting:
            self.agent.cycle_mode()
            self.agent.log("mode")
            self.draw()
        elif key in ARROWS and isinstance(self.waiting, Dialog):
            self.answer(self.waiting, key)
        elif key.startswith((b"\x1b[", b"\x1b]")) and not key.startswith(PASTE_START):
            return
        elif key == b"\x1a":
            self.suspend()
        elif isinstance(self.waiting, Dialog):
            self.answer(self.waiting, key)
        elif key in (b"\x1b", b"\x03") and self.turn:
            self.interrupt()
        elif key == b"\x1b" and self.agent.continues_at:
            self.agent.continues_at = 0
            self.draw()
        elif key in (b"\x03", b"\x04") and not self.draft:
            self.leave(0)
        else:
            self.edit(key, typed_bytes)

    def edit(self, key: bytes, typed_bytes: int) -> None:
        is_hasty = self.is_sluggish and time.monotonic() < self.text_read_at + 0.1
        if key == b"\r" and not is_hasty and not self.agent.takes_for_paste(typed_bytes):
            typed, self.draft = self.draft.decode(errors="replace"), b""
            if typed.startswith("!"):
                self.agent.log("command", command=typed)
            elif prompt := typed.strip():
                self.submit(prompt)
        elif key in (b"\x03", b"\x15"):
            self.draft = b""
        elif key == b"\x7f":
            self.draft = self.draft[:-1]
        elif key != b"\x1b":
            text = key.removeprefix(PASTE_START).removesuffix(PASTE_END)
            self.draft += text.replace(b"\r", b"\n")
            self.text_read_at = time.monotonic()
        self.draw()

    def read_keys(self) -> None:
        if self.is_sluggish and self.stalls.random() < 0.05:
            time.sleep(1)
        if not (data := os.read(0, 65536)):
            raise EOFError
        self.unread += data
        if self.unread.rfind(PASTE_START) > self.unread.rfind(PASTE_END):
            return
        keys, self.unread = KEY.findall(self.unread), b""
        typed_bytes = 0
        for key in keys:
            if not self.is_suspended:
                self.press(key, typed_bytes)
            typed_bytes += len(key) if key[0] >= 0x20 else 0

    def suspend(self) -> None:
        """The kernel does not stop a session leader's group, so it only waits for SIGCONT."""
        self.is_suspended = True
        self.draw(f"{self.agent.name} is suspended")
        termios.tcsetattr(0, termios.TCSANOW, self.modes)
        os.kill(0, signal.SIGTSTP)

    def on_continue(self, number: int, frame: FrameType | None) -> None:
        if self.is_suspended:
            tty.setraw(0, termios.TCSANOW)
        self.is_suspended = False
        self.agent.log("continued")

    def on_signal(self, number: int, frame: FrameType | None) -> None:
        self.agent.log("signal", signal=number)
        reaction = os.environ.get("MOCK_AGENT_ON_SIGNAL", "")
        if reaction == "ignore":
            return
        if reaction == "die" or (not reaction and self.agent.name == "codex"):
            signal.signal(number, signal.SIG_DFL)
            os.kill(os.getpid(), number)
        self.leave(int(reaction or (0 if number == signal.SIGINT else 128 + number)))

    def leave(self, status: int) -> NoReturn:
        self.agent.clean_up()
        # Unbuffered, because a signal may have come in the middle of a frame.
        try:
            os.write(1, f"\x1b]7501;state=clear\x1b\\\x1b[?2004l\r\nResume with {self.agent.id}\r\n"
                     .encode())
            termios.tcsetattr(0, termios.TCSANOW, self.modes)
        finally:
            os._exit(status)

    def start(self) -> None:
        for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
            signal.signal(number, self.on_signal)
        signal.signal(signal.SIGCONT, self.on_continue)
        if "MOCK_AGENT_REPAINTS" in os.environ:
            signal.signal(signal.SIGWINCH, lambda *_: None)
        # Without this, a signal just before a `select` is not handled until the next key.
        self.signals, wake = os.pipe2(os.O_NONBLOCK | os.O_CLOEXEC)
        signal.set_wakeup_fd(wake)
        tty.setraw(0, termios.TCSANOW)
        send("\x1b[?2004h" + ("" if self.may_report else "\x1b]7501;?\x07"))
        if "MOCK_AGENT_UNTRUSTED" in os.environ:
            self.waiting = Dialog("trust", TRUST)
        elif "MOCK_AGENT_OFFERS_SUMMARY" in os.environ and self.agent.earlier_prompts:
            self.waiting = Dialog("dialog", SUMMARY)
        self.draw("\n".join([f"Mock {self.agent.name}", *self.agent.earlier_prompts]))
        while not os.path.exists(os.environ.get("MOCK_AGENT_LATE", "/")):
            time.sleep(POLL_SECONDS)
        self.report(*(("blocked", self.waiting.kind) if isinstance(self.waiting, Dialog)
                      else ("idle", "")))
        self.queued += filter(None, [self.agent.first_prompt])

    def step(self) -> None:
        if isinstance(self.waiting, Until) and self.waiting.is_over():
            self.advance()
        elif not self.turn and not self.waiting and self.queued:
            self.submit(self.queued.pop(0))
        elif not self.turn and self.background and os.path.exists(self.background):
            self.finish_background()
        elif 0 < self.agent.continues_at < time.time():
            self.submit("<limit-reset>")
        else:
            polls = isinstance(self.waiting, Until) or self.background or self.agent.continues_at
            ready = select.select([0, self.signals], [], [], POLL_SECONDS if polls else None)[0]
            if self.signals in ready and signal.SIGWINCH in os.read(self.signals, 65536):
                self.draw()
            if 0 in ready:
                self.read_keys()


def run(make_agent: Callable[[list[str]], Agent]) -> None:
    if message := os.environ.get("MOCK_AGENT_CRASH"):
        refuse(message)
    if not os.isatty(0):
        refuse("Error: stdin is not a terminal")
    folder = os.getcwd()
    agent = make_agent(sys.argv[1:])
    Path("/proc/self/comm").write_text(agent.name)
    agent.log("launch", argv=sys.argv[1:], cwd=folder, environment=dict(os.environ),
              earlier_prompts=agent.earlier_prompts)
    tui = Tui(agent)
    tui.start()
    try:
        while True:
            tui.step()
    except (EOFError, OSError):
        if os.isatty(0):
            raise
        tui.on_signal(signal.SIGHUP, None)
    while True:
        signal.pause()
