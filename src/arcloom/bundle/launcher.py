"""Installs the bundle and plays. This file is a cell of the notebook.

It uses the standard library alone, and leaves the notebook's own packages as they are.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from threading import Timer
from urllib.error import HTTPError

MANIFEST = "arcloom-bundle.json"
BUNDLE_VERSION = 2
FILES = "arcloom-files"
JOURNAL_FILE = "arcloom-journal.jsonl"
# The official starter sends this key, and waits this long for the gateway.
GATEWAY_KEY = "test-key-123"
GATEWAY_SECONDS = 600
# Loading a large model's weights can take most of this.
MODEL_SECONDS = 1_800
# Any other answer means that a model server is up, even one with no list of models.
STILL_LOADING = (None, 502, 503)
POLL_SECONDS = 1
# For games to finish their action and the card to close, after the deadline.
GRACE_SECONDS = 120
MAX_RESUMES = 3
# Variables by which the notebook's own Python is set up.
NOT_OURS = ("PYTHON", "UV_")
RUN = "competition"
SUBMISSION = "submission.parquet"
SANDBOX_CHECK = (
    "from arcloom.worlds.sandbox.selfcheck import find_leak; raise SystemExit(find_leak() or 0)"
)
NO_SANDBOX = """\
WARNING: THE MODEL WILL PLAY WITHOUT PYTHON.
The sandbox doesn't hold on this machine, for the reason above. It needs Linux's Landlock.
To run the model's code with no sandbox, add "ARCLOOM_SANDBOX": "unsafe" to SETTINGS.
To play without Python and without this warning, add "ARCLOOM_SANDBOX": "off"."""


def main(gateway: str, max_time: float, serve: str, settings: Mapping[str, str]) -> None:
    """Only the submission goes in the working folder: Kaggle offers any file there as one."""
    deadline = time.time() + max_time
    with tempfile.TemporaryDirectory(prefix="arcloom-", ignore_cleanup_errors=True) as scratch:
        installed = Installed(find_bundle(), Path(scratch), settings)
        with serving(serve) as is_serving:
            if os.environ.get("KAGGLE_IS_COMPETITION_RERUN"):
                await_model(installed, is_serving, deadline)
                compete(installed, gateway.rstrip("/"), deadline)
            else:
                shutil.copyfile(installed.folder / SUBMISSION, SUBMISSION)
                await_model(installed, is_serving, deadline)
                rehearse(installed)


def find_bundle() -> Path:
    """Kaggle mounts datasets at several depths. Off Kaggle, it is beside the notebook's folder."""
    root = Path(os.environ.get("ARCLOOM_BUNDLE") or "/kaggle/input")
    places = [path for depth in range(5) for path in root.glob("*/" * depth + MANIFEST)]
    for path in (*places, Path("..", "dataset", MANIFEST)):
        if path.is_file():
            return path.parent.resolve()
    raise RuntimeError(f"There is no {MANIFEST} under {root}. Add the dataset to this notebook.")


class Installed:
    """arcloom in an environment of its own, with the user's files as its working folder."""

    def __init__(self, bundle: Path, scratch: Path, settings: Mapping[str, str]) -> None:
        manifest = json.loads((bundle / MANIFEST).read_text(encoding="utf-8"))
        if manifest["version"] != BUNDLE_VERSION:
            raise RuntimeError("The notebook and the dataset are of different bundles. Push both.")
        here = "{}.{}".format(*sys.version_info)
        if here not in manifest["wheels"]:
            raise RuntimeError(
                f"The wheels are for Python {' and '.join(manifest['wheels'])}. "
                f"Make the bundle again with --python {here}."
            )
        self.uses_python: bool = manifest["uses_python"]
        self.folder = scratch / "files"
        if (bundle / FILES).is_dir():  # Kaggle unpacks the archives that it is sent.
            shutil.copytree(bundle / FILES, self.folder, copy_function=shutil.copyfile)
        else:
            shutil.unpack_archive(bundle / f"{FILES}.zip", self.folder)
        inherited = {n: value for n, value in os.environ.items() if not n.startswith(NOT_OURS)}
        self.variables = {"ARCLOOM_HOME": str(scratch / "home"), **inherited, **settings}
        self.python = new_environment(scratch / "environment")
        wheels = [str(bundle / name) for name in manifest["wheels"][here]]
        installer = next(wheel for wheel in wheels if Path(wheel).name.startswith("uv-"))
        shutil.unpack_archive(installer, scratch / "uv", "zip")
        (uv := next(scratch.glob("uv/*.data/scripts/uv"))).chmod(0o755)
        alone = ("--offline", "--no-config", "--no-index", "--no-deps", "--cache-dir", "../cache")
        install = ("pip", "install", "--quiet", "--python", str(self.python), *alone)
        self.check(*install, *(wheel for wheel in wheels if wheel != installer), program=uv)
        if (self.folder / JOURNAL_FILE).exists():
            self.check("-m", "arcloom", "journal", "import", JOURNAL_FILE)

    def run(
        self, *arguments: str, deadline: float | None = None, program: Path | None = None
    ) -> int:
        """By default its Python. The output is passed on, since a notebook hides a child's."""
        # Without -P, a user's `tools.py` would hide our package.
        command = [str(program)] if program else [str(self.python), "-P"]
        with subprocess.Popen(
            [*command, *arguments],
            cwd=self.folder,
            env=self.variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
        ) as process:
            timers = []
            if deadline:
                left = deadline - time.time()
                timers = [Timer(left, process.terminate), Timer(left + GRACE_SECONDS, process.kill)]
            for timer in timers:
                timer.start()
            try:
                for line in process.stdout or ():
                    print(line, end="", flush=True)
            finally:
                for timer in timers:
                    timer.cancel()
        return process.returncode

    def check(self, *arguments: str, program: Path | None = None) -> None:
        if code := self.run(*arguments, program=program):
            raise RuntimeError(f"That step failed with exit code {code}: see the lines above.")


def new_environment(folder: Path) -> Path:
    """A virtual environment is only these three things, so `venv` and `ensurepip` aren't needed."""
    base = Path(sys.executable).resolve()
    (folder / "lib" / "python{}.{}".format(*sys.version_info) / "site-packages").mkdir(parents=True)
    (folder / "pyvenv.cfg").write_text(
        f"home = {base.parent}\ninclude-system-site-packages = false\n", encoding="utf-8"
    )
    python = folder / "bin" / "python"
    python.parent.mkdir()
    python.symlink_to(base)
    return python


@contextmanager
def serving(command: str) -> Iterator[Callable[[], bool]]:
    """Run the user's model server, with the notebook's own packages. Yields whether it lives."""
    if not command:
        yield lambda: True
        return
    server = subprocess.Popen(command, shell=True, start_new_session=True)
    try:
        yield lambda: server.poll() is None
    finally:
        with suppress(ProcessLookupError):
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


def status_of(url: str, headers: Mapping[str, str]) -> int | None:
    """None if nothing answers."""
    request = urllib.request.Request(url, headers=dict(headers))
    try:
        with urllib.request.urlopen(request, timeout=10) as reply:
            return int(reply.status)
    except HTTPError as error:
        return error.code
    except (OSError, HTTPException):
        return None


def wait_for(ready: Callable[[], bool], until: float) -> bool:
    while not ready():
        if time.time() >= until:
            return False
        time.sleep(POLL_SECONDS)
    return True


def await_model(installed: Installed, alive: Callable[[], bool], deadline: float) -> None:
    """Before the card opens, since its idle minutes count from then."""
    variables = installed.variables
    if not (url := variables.get("OPENAI_BASE_URL")):
        return

    def is_up() -> bool:
        return status_of(f"{url.rstrip('/')}/models", {}) not in STILL_LOADING

    print(f"Waiting for the model's server at {url}", flush=True)
    # A server that never comes up leaves the explorer at least half of the time.
    until = min(time.time() + MODEL_SECONDS, (time.time() + deadline) / 2)
    wait_for(lambda: is_up() or not alive(), until)
    if not is_up():
        print("The model's server didn't come up, so games won't wait for it.", flush=True)
        variables["ARCLOOM_MODEL_PATIENCE"] = "0"


def compete(installed: Installed, gateway: str, deadline: float) -> None:
    """A failed game raises nothing here: an error in the notebook would void the other games."""
    key = installed.variables.setdefault("ARC_API_KEY", GATEWAY_KEY)
    until = min(time.time() + GATEWAY_SECONDS, deadline)
    print(f"Waiting for the gateway at {gateway}", flush=True)
    if not wait_for(lambda: status_of(f"{gateway}/api/games", {"X-API-Key": key}) == 200, until):
        raise RuntimeError(f"The gateway at {gateway} never answered.")
    left = f"{max(deadline - time.time(), 1):.0f}"
    swarm = ("swarm", "--competition", "--api", gateway, "--name", RUN, "--max-time", left)
    code = installed.run("-m", "arcloom", *swarm, deadline=deadline + GRACE_SECONDS)
    if code == 2:
        raise RuntimeError("arcloom refused its settings: see the lines above.")
    for _ in range(MAX_RESUMES):
        # Killed by a signal, as when memory runs out, so the card is still open.
        if code < 0 and time.time() < deadline:
            code = installed.run("-m", "arcloom", "resume", RUN, deadline=deadline)


def rehearse(installed: Installed) -> None:
    """A rerun shows no output, so a broken graph or model server has to fail here."""
    installed.variables |= {"ARCLOOM_FALLBACK": "none", "ARCLOOM_MODEL_PATIENCE": "0"}
    installed.check("-m", "arcloom", "play", "--max-actions", "3", "--max-time", "300")
    if smi := shutil.which("nvidia-smi"):
        print(subprocess.getoutput(f"{smi} --list-gpus"), flush=True)
    sandboxed = installed.variables.get("ARCLOOM_SANDBOX", "on").strip().lower() == "on"
    if installed.uses_python and sandboxed and installed.run("-c", SANDBOX_CHECK):
        # Last of all, and on standard error, which a notebook shows in red.
        print("!" * 90, NO_SANDBOX, "!" * 90, sep="\n", file=sys.stderr, flush=True)
