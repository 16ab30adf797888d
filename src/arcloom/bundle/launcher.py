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
from threading import Event, Thread, Timer
from urllib.error import HTTPError

MANIFEST = "arcloom-bundle.json"
BUNDLE_VERSION = 3
FILES = "arcloom-files"
JOURNAL_FILE = "arcloom-journal.jsonl"
# The official starter sends this key, and waits this long for the gateway.
GATEWAY_KEY = "test-key-123"
GATEWAY_SECONDS = 600
# A rehearsal waits this long for a model's weights to load.
MODEL_SECONDS = 3_600
# A server that has answered, and then doesn't for this long, is started again.
SILENT_SECONDS = 300
# Any other answer means that a model server is up, even one with no list of models.
STILL_LOADING = (None, 502, 503)
POLL_SECONDS = 1
# Play ends three of these before the deadline: one to stop, one when told to, one for the card.
GRACE_SECONDS = 60
MAX_STARTS = 10
# Variables by which the notebook's own Python is set up.
NOT_OURS = ("PYTHON", "UV_")
# vLLM links kernels against the driver as it starts.
DRIVER = "/usr/local/nvidia/lib64"
RUN = "competition"
SUBMISSION = "submission.parquet"
SANDBOX_CHECK = (
    "from arcloom.worlds.sandbox.selfcheck import find_leak; raise SystemExit(find_leak() or 0)"
)


def main(
    gateway: str, max_time: float, serve: str, inputs: dict[str, str], settings: dict[str, str]
) -> None:
    """Only the submission goes in the working folder: Kaggle offers any file there as one."""
    deadline, gateway = time.time() + max_time, gateway.rstrip("/")
    is_rerun = bool(os.environ.get("KAGGLE_IS_COMPETITION_RERUN"))
    url = settings.get("OPENAI_BASE_URL", "").rstrip("/")
    with (
        tempfile.TemporaryDirectory(prefix="arcloom-", ignore_cleanup_errors=True) as scratch,
        serving(serve, url, {name: find_input(it) for name, it in inputs.items()}) as has_died,
    ):
        if is_rerun:  # Before all else: Kaggle ends a rerun that hasn't been there in 15 minutes.
            await_gateway(gateway, deadline)
        installed = Installed(find_bundle(), Path(scratch), settings)
        if "ARCLOOM_SANDBOX" not in installed.variables and installed.run("-c", SANDBOX_CHECK):
            print("So the sandbox confines files alone. This notebook has no internet.", flush=True)
            installed.variables["ARCLOOM_SANDBOX"] = "files"
        if is_rerun:
            compete(installed, gateway, deadline)
            return
        if url:
            print(f"Waiting for the model's server at {url}", flush=True)
            wait_for(lambda: is_up(url) or has_died(), min(time.time() + MODEL_SECONDS, deadline))
            if has_died() or not is_up(url):
                raise RuntimeError("The model's server didn't come up: see the notebook's log.")
        installed.check("-m", "arcloom.bundle.rehearsal", str(deadline - time.time()))
        shutil.copyfile(installed.folder / SUBMISSION, SUBMISSION)


def input_folder() -> Path:
    return Path(os.environ.get("ARCLOOM_BUNDLE") or "/kaggle/input")


def find_input(source: str) -> str:
    """Kaggle mounts a model or a dataset under its kind and its owner, or under neither."""
    for name in (source, source.lower()):
        for place in (f"models/{name}", f"datasets/{name}", name.partition("/")[2]):
            if (folder := input_folder() / place).is_dir():
                return str(folder)
    raise RuntimeError(f"There is no {source} under {input_folder()}. Add it to this notebook.")


def find_bundle() -> Path:
    """Kaggle mounts datasets at several depths. Off Kaggle, it is beside the notebook's folder."""
    root = input_folder()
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
        self.folder = scratch / "files"
        if (bundle / FILES).is_dir():  # Kaggle unpacks the archives that it is sent.
            shutil.copytree(bundle / FILES, self.folder, copy_function=shutil.copyfile)
        else:
            shutil.unpack_archive(bundle / f"{FILES}.zip", self.folder)
        inherited = {n: value for n, value in os.environ.items() if not n.startswith(NOT_OURS)}
        self.variables = {"ARCLOOM_HOME": str(scratch / "home"), **inherited, **settings}
        self.python = new_environment(scratch / "environment", self.folder)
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
        self, *arguments: str, stop_at: float = 0, grace: float = 0, program: Path | None = None
    ) -> int:
        """By default its Python. The output is passed on, since a notebook hides a child's."""
        # Without -P, a user's `random.py` would hide Python's.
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
            if stop_at:
                left = stop_at - time.time()
                timers = [Timer(left, process.terminate), Timer(left + grace, process.kill)]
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


def new_environment(folder: Path, files: Path) -> Path:
    """A virtual environment is only these few things, so `venv` and `ensurepip` aren't needed."""
    base = Path(sys.executable).resolve()
    packages = folder / "lib" / "python{}.{}".format(*sys.version_info) / "site-packages"
    packages.mkdir(parents=True)
    (packages / "users.pth").write_text(f"{files}\n", encoding="utf-8")
    (folder / "pyvenv.cfg").write_text(
        f"home = {base.parent}\ninclude-system-site-packages = false\n", encoding="utf-8"
    )
    python = folder / "bin" / "python"
    python.parent.mkdir()
    python.symlink_to(base)
    return python


@contextmanager
def serving(command: str, url: str, inputs: Mapping[str, str]) -> Iterator[Callable[[], bool]]:
    """Keep the user's model server running, on the notebook's packages. Yields whether it died."""
    libraries = ":".join(filter(None, (os.environ.get("LIBRARY_PATH"), DRIVER)))
    variables = {**os.environ, **inputs, "LIBRARY_PATH": libraries}
    over, died = Event(), Event()

    def keep_running() -> None:
        while command and not over.wait(10 * POLL_SECONDS * died.is_set()):
            server = subprocess.Popen(command, shell=True, env=variables, start_new_session=True)
            heard = float("inf")
            while server.poll() is None and not over.wait(POLL_SECONDS):
                if url and is_up(url):
                    heard = time.monotonic()
                elif time.monotonic() - heard > SILENT_SECONDS:
                    break
            with suppress(ProcessLookupError):  # Its workers would keep the GPU's memory.
                os.killpg(server.pid, signal.SIGKILL)
            code = server.wait()
            if not over.is_set():
                print(f"The model's server ended with code {code}.", flush=True)
                died.set()

    (keeper := Thread(target=keep_running, daemon=True)).start()
    try:
        yield died.is_set
    finally:
        over.set()
        keeper.join(GRACE_SECONDS)


def is_up(url: str) -> bool:
    return status_of(f"{url}/models", {}) not in STILL_LOADING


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


def await_gateway(gateway: str, deadline: float) -> None:
    key = {"X-API-Key": os.environ.get("ARC_API_KEY") or GATEWAY_KEY}
    until = min(time.time() + GATEWAY_SECONDS, deadline)
    print(f"Waiting for the gateway at {gateway}", flush=True)
    if not wait_for(lambda: status_of(f"{gateway}/api/games", key) == 200, until):
        raise RuntimeError(f"The gateway at {gateway} never answered.")


def compete(installed: Installed, gateway: str, deadline: float) -> None:
    """A failed game raises nothing here: an error in the notebook would void the other games."""
    installed.variables.setdefault("ARC_API_KEY", GATEWAY_KEY)
    file = installed.folder / installed.variables["ARCLOOM_HOME"] / "runs" / RUN / "run.json"
    grace = min(GRACE_SECONDS, (deadline - time.time()) / 12)
    end = deadline - 3 * grace

    def recorded(name: str) -> object:
        return file.is_file() and json.loads(file.read_text(encoding="utf-8"))[name]

    try:
        for _ in range(MAX_STARTS):
            if recorded("scorecard") or (left := end - time.time()) <= 0:
                break
            swarm = (
                "swarm",
                "--competition",
                "--api",
                gateway,
                "--name",
                RUN,
                f"--max-time={left}",
            )
            command = ("resume", RUN) if file.is_file() else swarm
            code = installed.run("-m", "arcloom", *command, stop_at=end + grace, grace=grace)
            if code == 2 and not file.is_file():
                raise RuntimeError("arcloom refused its settings: see the lines above.")
    finally:
        if recorded("card"):
            installed.run("-m", "arcloom", "resume", RUN, "--close-card", stop_at=deadline)
