"""What the morning's page costs beside a list of the same sessions."""

import json
import shutil
import statistics
import subprocess
import uuid
from pathlib import Path

from model import Figure, Row, Samples, Scale
from row_agents import MockSession
from subjects import Detach, Subject

TURNS = 4
PROMPT = "Make the tests of the parser pass, and say what was wrong with each of them. @lines=80"


def fill_night(subject: Detach, count: int) -> None:
    """One parked session with its turns, and copies of it that each have a conversation."""
    session = MockSession(subject, "s0")
    for _ in range(TURNS - 1):
        session.run("ask", PROMPT)
    session.run("park")
    subject.run([subject.program, "daemon", "stop"])
    [first] = subject.home.glob(".local/state/detach/claude/sessions/*")
    [transcript] = subject.home.glob(".claude/projects/*/*.jsonl")
    for index in range(1, count):
        name, original, conversation = f"s{index}", transcript.stem, str(uuid.uuid4())
        copy = shutil.copytree(first, first.with_name(first.name.replace("s0", name)))
        checkpoint = (copy / "checkpoint" / original).rename(copy / "checkpoint" / conversation)
        own = Path(shutil.copy(transcript, transcript.with_stem(conversation)))
        for file in own, copy / "meta.json", checkpoint / "manifest.json":
            text = file.read_text().replace(original, conversation)
            file.write_text(text.replace("msg_", f"msg_{index}_"))
        manifest = json.loads((checkpoint / "manifest.json").read_text())
        manifest["transcripts"][0]["agreed_at"] = own.stat().st_ctime_ns
        (checkpoint / "manifest.json").write_text(json.dumps(manifest))
        meta = json.loads((copy / "meta.json").read_text())
        meta.update(session_name=copy.name, family=copy.name, typed_name=name, display_name=name)
        (copy / "meta.json").write_text(json.dumps(meta))


def brief(subject: Subject, scale: Scale) -> Samples:
    assert isinstance(subject, Detach)
    fill_night(subject, count := scale(200))
    command = [subject.program, "brief", "--json"]
    page = json.loads(subprocess.check_output(command, env=subject.environment))
    assert [len(session["turns"]) for session in page["sessions"]] == [TURNS] * count
    for flags in (list[str](), ["--json"]):
        times: dict[str, list[float]] = {"list": [], "brief": []}
        for _ in range(scale(30)):
            for verb, samples in times.items():
                samples.append(subject.run([subject.program, verb, *flags]) * 1e3)
        listed, briefed = statistics.median(times["list"]), statistics.median(times["brief"])
        title = f"{' '.join(['brief', *flags])}, {count} sessions of {TURNS} turns"
        yield Figure(title, "ms"), briefed
        yield Figure(f"{title}, against {' '.join(['list', *flags])}", "x", 3), briefed / listed


ROWS = [Row("brief", brief, lambda subject: subject.name == "detach", rounds=1)]
