"""The self-check's inside half: it tries to reach what the harness laid out for it."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path


def main(incoming: int, outgoing: int) -> None:
    with os.fdopen(incoming) as requests:
        bait = json.loads(requests.readline())
    file = Path(bait["file"])
    child = [sys.executable, "-I", "-S", "-c", "import sys; open(sys.argv[1])", str(file)]
    attempts: dict[str, Callable[[], object]] = {
        "read a file": file.read_text,
        "write a file": lambda: file.write_text(""),
        "read a file through a subprocess": lambda: subprocess.run(child, check=True),
    }
    if port := bait["port"]:
        attempts["connect to a port"] = lambda: socket.socket().connect(("127.0.0.1", port))
    reached = [name for name, attempt in attempts.items() if _succeeds(attempt)]
    if os.environ:
        reached.append("read environment variables")
    os.write(outgoing, json.dumps({"kind": "done", "text": ", ".join(reached)}).encode() + b"\n")


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (OSError, subprocess.CalledProcessError):
        return False
    return True
