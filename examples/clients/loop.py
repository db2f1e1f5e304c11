"""Runs the loop round a scripted agent, which claims a file before it has written it."""

import subprocess
import sys
import tempfile
from pathlib import Path

import envgen
from tasks import Build, build_kind

with tempfile.TemporaryDirectory() as worktree:
    subprocess.run(["git", "init", "--quiet", worktree], check=True)

    def agent(turn: envgen.Turn) -> str:
        """A real agent would send turn.prompt to a model, and return its reply."""
        if turn.number > 1:
            print(turn.prompt)
            Path(worktree, "hello.txt").write_text("Hello!\n")
        claim = Build(status="success", summary="Added a greeting.", changed_files=["hello.txt"])
        return f"Done.\n```json\n{claim.model_dump_json()}\n```"

    spec = Path(__file__).with_name("envgen.yaml")
    result = envgen.run(build_kind, "Add a greeting.", agent, dir=worktree, spec=spec)

if not result.ok or result.envelope is None:
    sys.exit(result.message)
print(f"{result.reason} in {result.turns} turns: {result.envelope.summary}")
