"""Hands a reply to the envgen program, which finds the envelope in it and repairs slips."""

import os
import shutil
import subprocess
import sysconfig
from collections.abc import Sequence
from typing import Any

from .reading import read_json


class ProgramError(RuntimeError):
    """The envgen program is missing or could not do its work. This says nothing about the reply."""


def _find() -> str:
    # The envgen wheel puts the program among the scripts, which are on PATH only once activated.
    folders = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    program = os.environ.get("ENVGEN") or shutil.which("envgen", path=folders)
    if program is None:
        raise ProgramError("parsing a reply needs the envgen program: put it on PATH or in $ENVGEN")
    return program


def run(arguments: Sequence[str], stdin: bytes) -> Any:
    """Run envgen and return the JSON that it prints."""
    program = _find()
    try:
        done = subprocess.run([program, *arguments], input=stdin, capture_output=True, check=False)
    except OSError as error:
        raise ProgramError(f"cannot run envgen as {program}: {error}") from error
    try:
        result = read_json(done.stdout.decode())
    except ValueError:
        result = None
    if done.returncode not in (0, 1) or not isinstance(result, dict) or "ok" not in result:
        said = (done.stderr or done.stdout).decode(errors="replace").strip()
        raise ProgramError(f"{program} exited with {done.returncode} and no result: {said}")
    return result
