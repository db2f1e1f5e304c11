"""Finds and runs the envgen program."""

import json
import os
import subprocess
from collections.abc import Sequence
from functools import cache
from importlib import metadata
from typing import Any


class EnvgenError(RuntimeError):
    """envgen could not take a step: a bad spec, no git repository, or a phase that has ended."""


def program() -> str:
    """Return the program to run: $ENVGEN, else the one installed with this package, else PATH's."""
    return os.environ.get("ENVGEN") or _installed_program() or "envgen"


@cache
def _installed_program() -> str | None:
    for distribution in metadata.distributions(name="envgen"):
        for file in distribution.files or []:
            if file.name in ("envgen", "envgen.exe") and os.path.isfile(str(file.locate())):
                return os.path.normpath(str(file.locate()))
    return None


def call(arguments: Sequence[str], stdin: str = "") -> dict[str, Any]:
    """Run a command with --json, and return the object that it prints."""
    command = [program(), *arguments, "--json"]
    text = stdin.encode("utf-8", "surrogatepass")
    try:
        done = subprocess.run(command, input=text, capture_output=True, check=False)
    except OSError as error:
        raise EnvgenError(f"cannot run {command[0]}: {error}") from error
    try:
        printed = json.loads(done.stdout)
    except ValueError:
        printed = None
    # The status 1 is a verdict like any other.
    if done.returncode not in (0, 1) or not isinstance(printed, dict) or "phase" not in printed:
        said = done.stderr.decode(errors="replace").strip()
        raise EnvgenError(said or f"{command[0]} exited with {done.returncode} and no result")
    return printed
