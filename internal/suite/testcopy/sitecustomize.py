"""Make Python import the copy's modules where an editable install names the worktree's.

envgen puts this file first on PYTHONPATH while tests run in a copy of the worktree.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(HERE, "paths.json"), encoding="utf-8") as file:
    PATHS = json.load(file)
WORKTREE: str = PATHS["worktree"] + os.sep
COPY: str = PATHS["copy"] + os.sep
LINKED = tuple(os.path.normpath(folder) + os.sep for folder in PATHS["linked"])


def in_copy(path: str) -> str:
    """Return the copy's path for one of the worktree's own files, and any other path as it is."""
    real = os.path.realpath(path) + os.sep
    name = real[len(WORKTREE) :]
    if not real.startswith(WORKTREE) or real.startswith(COPY) or name.startswith(LINKED):
        return path
    return os.path.normpath(COPY + name)


class CopyFinder:
    """Corrects what the other finders find, since some editable installs bypass sys.path."""

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is None:
                continue
            if spec.origin is None or not spec.has_location or in_copy(spec.origin) == spec.origin:
                return spec
            if not os.path.exists(in_copy(spec.origin)):
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            return importlib.util.spec_from_file_location(name, in_copy(spec.origin))
        return None


def redirect_path() -> None:
    sys.path[:] = [in_copy(entry) for entry in sys.path if os.path.abspath(entry) != HERE]


def run_the_users_own() -> None:
    """Import the sitecustomize module that this one hides, if there is one."""
    this = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ModuleNotFoundError as error:
        sys.modules[__name__] = this
        if error.name != __name__:
            raise


redirect_path()
sys.meta_path.insert(0, CopyFinder())
try:
    run_the_users_own()
finally:
    redirect_path()
