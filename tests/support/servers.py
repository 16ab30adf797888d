"""The toolkit's real server, on loopback, in a process of its own."""

import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

# `listen_and_serve` builds this same app, but can't say which free port it took.
SERVE = """
import logging, os, sys, threading
from arc_agi import Arcade, OperationMode
from arc_agi.server import create_app
from werkzeug.serving import make_server

logging.disable(logging.WARNING)
arcade = Arcade(operation_mode=OperationMode.OFFLINE, environments_dir=sys.argv[1])
app, _ = create_app(arcade, competition_mode=sys.argv[2] == "True")
server = make_server("127.0.0.1", 0, app, threaded=True)
print(server.port, flush=True)
os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
threading.Thread(target=server.serve_forever, daemon=True).start()
sys.stdin.read()  # Ends when the parent does, however it ends.
os._exit(0)
"""
# These would send the toolkit to the hosted API, or change its rules.
OVERRIDES = ("OPERATION_MODE", "ONLY_RESET_LEVELS", "ARC_API_KEY", "ARC_BASE_URL")


@contextmanager
def arc_server(folder, competition=False):
    """Serve the games under `folder`, and yield the URL. It takes any key."""
    command = [sys.executable, "-c", SERVE, str(Path(folder).resolve()), str(competition)]
    environment = {name: value for name, value in os.environ.items() if name not in OVERRIDES}
    with (
        tempfile.TemporaryDirectory() as empty,  # The toolkit loads .env from where it runs.
        subprocess.Popen(
            command, cwd=empty, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        ) as server,
    ):
        try:
            port = server.stdout.readline()
            assert port, "the toolkit's server didn't start: see its standard error"
            yield f"http://127.0.0.1:{int(port)}"
        finally:
            server.kill()
