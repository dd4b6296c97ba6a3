#!/usr/bin/env python3
"""stage.py SOCKET: a stand-in supervisor with a staged day of sessions, for scripts/screenshot."""
import json
import os
import socketserver
import sys
import time

HOME = os.environ["HOME"]
COLORS = "#C2410C #0369A1 #6D28D9 #15803D #A21CAF #0D9488 #1D4ED8 #4D7C0F".split()
ACTIONS = {"running": ["attach", "stop"], "parked": ["attach", "stop", "resume"],
           "recoverable": ["recover", "delete"]}

# name, provider, state or status, minutes, project, branch, model, thousand tokens, title
SESSIONS = """\
rate-limits|claude|permission|4|api|rate-limits|opus|84|Add per-key rate limits
db-migration|codex|question|1|billing|split-invoices|gpt-5|131|Split the invoices table
review|copilot|ready|12|web|checkout|sonnet|46|Review the checkout flow
flaky-tests|codex|working|38|api-ci|fix-flaky|gpt-5|243|Find the race in the pool
search-index|opencode|working|7|search|bm25|opus|152|Rank results with BM25
翻訳|gemini|working|2|docs|i18n-ja|pro|23|Translate the guide
upgrade|claude|limited|52|mobile|sdk-35|opus|118|Move to SDK 35
dev-server|shell|idle|190|web|main|||npm run dev
onboarding|claude|parked|1500|mobile|onboarding|opus|61|New sign-up screens
perf-audit|codex|recoverable|540|engine|perf|gpt-5|97|
release|shell|failed|25|engine|main|||
deps-update|claude|completed|130|infra|bump-deps|sonnet|38|"""

QUEUED = {"flaky-tests": 2, "upgrade": 3}
# files, lines added and removed, commits
CHANGES = {"rate-limits": (2, 31, 4, 0), "review": (5, 120, 38, 2), "flaky-tests": (1, 9, 9, 1)}
APPROVAL = dict(id="1", kind="permission", text="Bash command\nnpm test -- middleware/limit",
                choices=["Yes", "Yes, and don't ask again for npm test", "No"])
ATTENTION = dict(permission="question", question="question", ready="answer", limited="limited")


def styled(parameters: str, text: str) -> str:
    return f"\x1b[0;{parameters}m{text}\x1b[0m"


def screen() -> str:
    done, blue = styled("32", "●"), "38;2;110;130;240"
    return "\n".join([
        f"{done} {styled('1', 'Update')}(src/middleware/limit.ts)",
        styled("2", "  └ Added 2 lines, removed 1"),
        styled("2", "    41") + "    const bucket = buckets.for(request.apiKey);",
        styled("31", "    42 -  if (bucket.count > LIMIT) return reject(429);"),
        styled("32", "    42 +  const wait = bucket.take(cost(request));"),
        styled("32", "    43 +  if (wait > 0) return reject(429, { retryAfter: wait });"),
        "",
        styled("1;" + blue, " Bash command"),
        "   npm test -- middleware/limit",
        "",
        " Do you want to proceed?",
        styled(blue, " ❯ 1. Yes"),
        "   2. Yes, and don't ask again for npm test",
        "   3. No",
    ]) + "\n"


def listing(index: int, row: str) -> dict[str, object]:
    name, provider, state, minutes, project, branch, model, tokens, title = row.split("|")
    since = time.time() - 60 * int(minutes)
    status = state if state in ("parked", "recoverable", "failed", "completed") else "running"
    is_blocked = state in ("permission", "question")
    saved = time.gmtime(time.time() - 70 if state == "working" else since)
    record: dict[str, object] = dict(
        provider=provider, session_name=f"detach-{provider}-{index}", name=name,
        session_color=COLORS[index % len(COLORS)], effective_status=status,
        state="blocked" if is_blocked else "idle" if state in ATTENTION else state,
        blocked_on=state if is_blocked else None, answer_ready=state == "ready",
        project_dir=f"{HOME}/src/{project}", model=model or None, title=title or None,
        context_used_tokens=1000 * int(tokens) if tokens else None,
        context_window=258_000 if provider == "codex" else None,
        last_checkpoint_at=time.strftime("%FT%TZ", saved) if tokens else None,
        exit_status={"failed": 2, "completed": 0}.get(status),
        health_actions=ACTIONS.get(status, ["resume", "delete"]),
        health_reason="recoverable_checkpoint" if status == "recoverable" else "healthy",
        power_protection_state="protected", attention=ATTENTION.get(state), branch=branch,
        queued=QUEUED.get(name, 0), question=APPROVAL if state == "permission" else None)
    if state == "limited":
        record.update(limited_until=time.strftime("%FT%TZ", time.gmtime(time.time() + 7800)))
    if name in CHANGES:
        counts = dict(zip(("files", "added", "removed", "commits"), CHANGES[name]))
        record.update(base="main", changes=counts)
    return dict(record=record, state_since=int(since * 1000), branch=branch)


class Connection(socketserver.StreamRequestHandler):
    def send(self, **message: object) -> None:
        self.wfile.write(json.dumps(message).encode() + b"\n")

    def handle(self) -> None:
        self.send(hello="detach", protocol=1)
        self.rfile.readline()
        op = json.loads(self.rfile.readline())["op"]
        if op == "events":
            for index, row in enumerate(SESSIONS.splitlines()):
                self.send(item=listing(index, row))
            self.send(item={})
        elif op == "watch":
            self.send(item=dict(text=screen()))
        else:
            self.send(error=dict(code="refused", message="these sessions are staged"))
        self.rfile.read()


socketserver.ThreadingUnixStreamServer(sys.argv[1], Connection).serve_forever()
