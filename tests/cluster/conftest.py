"""A real PostgreSQL server and a real Ray cluster, each on loopback and for these tests alone."""

import os
import shutil
import socket
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

PASSWORD = "s3cret@pass/word"


@dataclass
class Postgres:
    folder: Path
    port: int
    programs: Path
    user: str | None

    def run(self, program, *arguments):
        command = [self.programs / program, "-D", self.folder / "data", *arguments]
        subprocess.run(command, check=True, user=self.user, cwd=self.folder, capture_output=True)

    def control(self, verb):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.folder} -F"
        self.run("pg_ctl", "-l", self.folder / "log", "-o", options, "-m", "fast", verb)

    def url(self, database="postgres", password="s3cret%40pass%2Fword"):
        return f"postgresql://player:{password}@127.0.0.1:{self.port}/{database}"


@pytest.fixture(scope="session")
def postgres():
    pytest.importorskip("psycopg", reason="needs `uv sync --extra postgres`")
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=0
    )
    if not found:
        pytest.skip("needs PostgreSQL's server: `apt install postgresql`")
    with tempfile.TemporaryDirectory() as name, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        user = "postgres" if os.geteuid() == 0 else None  # The server refuses to run as root.
        server = Postgres(Path(name), port, Path(found).resolve().parent, user)
        (server.folder / "password").write_text(PASSWORD)
        if user:
            shutil.chown(name, user)
        server.run("initdb", "-N", "-Uplayer", "-Ascram-sha-256", "-EUTF8", "--pwfile=password")
        server.control("start")
        yield server
        server.control("stop")


@pytest.fixture(scope="session")
def cluster():
    """A head with one CPU, to which a test may add nodes."""
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
        patch.setenv("RAY_USAGE_STATS_ENABLED", "0")
        # Ray then binds to loopback, and doesn't look for the machine's outward address.
        patch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        patch.setenv("RAY_TMPDIR", folder)
        pytest.importorskip("ray", reason="needs `uv sync --extra ray`")
        from ray.cluster_utils import Cluster

        # Even with the dashboard and usage stats off, this process asks cloud metadata servers
        # where it runs. Nothing here needs it.
        patch.setattr("ray._private.node.Node.start_api_server", lambda *_, **__: None)
        head = {"num_cpus": 1, "include_dashboard": False, "node_ip_address": "127.0.0.1"}
        head["_system_config"] = {"health_check_period_ms": 500, "health_check_initial_delay_ms": 0}
        cluster = Cluster(initialize_head=True, head_node_args=head)
        cluster.logs = Path(folder)
        yield cluster
        cluster.shutdown()
