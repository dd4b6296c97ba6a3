"""Over a real sshd on loopback: a command on a warm link, and the echo of a key."""

import os
import shlex
import socket
import subprocess
import time
from pathlib import Path

from model import Figure, Row, Samples, Scale
from row_latency import echo_times
from subjects import Detach, Subject, Tmux
from terminal import Terminal

WARM_LIST = Figure("remote list on a warm link, against a fresh `ssh box true`", "%", 25)
RELAYED_LIST = Figure("the same where the server forbids forwarding", "%")
ECHO = Figure("key to echo over ssh, median", "µs", 1, "tmux")


def serve(subject: Subject, name: str, forwards: bool) -> list[str]:
    """Starts an sshd whose logins have the subject's home, and gives the ssh that reaches it."""
    keys = subject.home / name
    keys.mkdir()
    for key in ("host", "user"):
        subject.run(["ssh-keygen", "-qN", "", "-t", "ed25519", "-f", str(keys / key)])
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    with socket.socket() as reserved:
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        (keys / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{port}\nHostKey {keys}/host\nPidFile {keys}/pid\n"
            f"AuthorizedKeysFile {keys}/user.pub\nStrictModes no\nPermitUserRC no\n"
            f"AuthenticationMethods publickey\nDisableForwarding {'no' if forwards else 'yes'}\n"
            f"SetEnv HOME={subject.home} SHELL=/bin/sh LANG=C.UTF-8\n"
        )
        subprocess.run(["/usr/sbin/sshd", "-f", keys / "sshd_config"], check=True)
        deadline = time.monotonic() + 30
        while not (keys / "pid").exists() and time.monotonic() < deadline:
            time.sleep(0.01)
    (keys / "known").write_text("far " + (keys / "host.pub").read_text())
    (keys / "ssh_config").write_text(
        f"HostName 127.0.0.1\nPort {port}\nHostKeyAlias far\nUserKnownHostsFile {keys}/known\n"
        f"IdentityFile {keys}/user\nIdentitiesOnly yes\nIdentityAgent none\n"
    )
    ssh = ["ssh", "-F", str(keys / "ssh_config")]
    subject.environment["DETACH_SSH"] = shlex.join(ssh)
    if isinstance(subject, Detach):
        (subject.home / ".profile").write_text(f"PATH={Path(subject.program).parent}:$PATH\n")
    return ssh


def remote_list(subject: Subject, scale: Scale) -> Samples:
    assert isinstance(subject, Detach)
    subject.spawn("s", ["cat"])
    command = [subject.program, "--host", "box", "list"]
    for figure, name in ((WARM_LIST, "forwarding"), (RELAYED_LIST, "relay")):
        ssh = serve(subject, name, figure == WARM_LIST)
        subject.run(command)
        for _ in range(scale(5)):
            yield figure, 100 * subject.run(command) / subject.run([*ssh, "box", "true"])


def remote_echo(subject: Subject, scale: Scale) -> Samples:
    ssh = serve(subject, "forwarding", True)
    subject.spawn("s", ["sh", "-c", "stty raw -echo; echo ready; exec cat"])
    if isinstance(subject, Tmux):
        there = f"cd && {shlex.join([*subject.command, 'attach'])}"
        terminal = Terminal([*ssh, "-t", "box", there], subject.environment)
    else:
        assert isinstance(subject, Detach)
        terminal = Terminal([subject.program, "--host", "box", "attach", "s"], subject.environment)
    terminal.read_until(b"ready")
    for elapsed in echo_times(terminal, scale(300)):
        yield ECHO, elapsed


ROWS = [
    Row("remote-list", remote_list, lambda subject: isinstance(subject, Detach), rounds=2),
    Row(
        "remote-echo",
        remote_echo,
        lambda subject: isinstance(subject, (Detach, Tmux)),
        side_by_side=True,
    ),
]
