"""The sandboxed process's first script: it imports its entry module, locks itself in, and runs it.

Importing comes first so that the system's shared libraries need not be readable afterwards.
"""

import json
import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location


class ListedModules:
    """Finds modules by a table, because the folders that hold them can't be listed from inside."""

    def __init__(self, files: dict[str, str]) -> None:
        self._files = files

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return spec_from_file_location(name, self._files[name]) if name in self._files else None


def main() -> None:
    terms = json.loads(sys.argv.pop())
    sys.meta_path.append(ListedModules(terms["modules"]))
    confine = import_module("arcloom.worlds.sandbox.inside.confine")
    confine.die_with_harness(terms["lifeline"])
    confine.go_first_when_memory_runs_out(terms["name"])
    # A thread that began before the lock would stay outside it.
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    entry = import_module(terms["entry"])
    os.environ.clear()
    confine.limit_resources(terms["memory"])
    if terms["user"]:
        confine.become(terms["user"], terms["shelf"], filtered=terms["level"] == "on")
    elif terms["level"] != "unsafe":
        confine.lock_in(terms["readable"], filtered=terms["level"] == "on")
    entry.main(*terms["pipes"])


if __name__ == "__main__":
    main()
