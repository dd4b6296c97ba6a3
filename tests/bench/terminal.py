"""A pty that reads as fast as it can and draws nothing."""

import os
import select
import termios

COLUMNS, ROWS = 120, 40
PATIENCE_SECONDS = 120
ASK_ATTRIBUTES, ATTRIBUTES = b"\x1b[c", b"\x1b[?62;22c"


class Terminal:
    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        master, slave = os.openpty()
        termios.tcsetwinsize(master, (ROWS, COLUMNS))
        self.master = open(master, "r+b", buffering=0)
        self.slave = open(slave, "rb", buffering=0)
        # A session's leader gets the first terminal that it opens.
        actions = [(os.POSIX_SPAWN_OPEN, fd, os.ttyname(slave), os.O_RDWR, 0) for fd in (0, 1, 2)]
        self.pid = os.posix_spawnp(
            command[0], command, environment, file_actions=actions, setsid=True
        )
        self.poll = select.poll()
        self.poll.register(master, select.POLLIN)

    def read(self, seconds: float) -> bytes:
        return self.master.read(65536) if self.poll.poll(seconds * 1000) else b""

    def read_until(self, mark: bytes) -> None:
        seen = b""
        while mark not in seen:
            if not (chunk := self.read(PATIENCE_SECONDS)):
                raise TimeoutError(f"{mark!r} never came; the last output was {seen[-300:]!r}")
            seen = seen[-len(mark):] + chunk

    def settle(self) -> None:
        """Answers a client's greeting, and reads until it has nothing more to say."""
        while chunk := self.read(0.3):
            self.master.write(ATTRIBUTES * chunk.count(ASK_ATTRIBUTES))
