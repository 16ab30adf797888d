"""Traces leave the process, for servers of the test's own."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.model import following, model_server
from tests.support.playing import arcloom, solution

pytestmark = pytest.mark.slow


@pytest.fixture
def collector(monkeypatch):
    """Its URL, and all that was posted to it by path."""
    posted = {}

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            posted[self.path] = posted.get(self.path, b"") + body
            self.send_response(200)
            self.send_header("Content-Length", "2")
            self.end_headers()
            self.wfile.write(b"{}")

        do_GET = do_POST = do_PATCH = answer

        def log_message(self, *_):
            pass

    monkeypatch.delenv("LANGSMITH_TRACING")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        settings = f"LANGSMITH_TRACING=true\nLANGSMITH_API_KEY=none\nLANGSMITH_ENDPOINT={url}\n"
        yield url, settings + "LANGSMITH_DISABLE_RUN_COMPRESSION=true\n", posted
        server.shutdown()


def test_langsmith_is_set_up_from_the_env_file_and_hears_from_workers(collector):
    _, settings, posted = collector
    Path(".env").write_text(f"{settings}LANGSMITH_PROJECT=my-project\n")
    assert arcloom("swarm", "keys", "trek", "--max-actions", "2", "--workers", "2").returncode == 0
    sent = b"".join(posted.values())
    for word in (b"my-project", b"game:keys", b"game:trek", b'"explore"'):
        assert word in sent


def test_opentelemetry_gets_nodes_and_model_calls(collector):
    url, settings, posted = collector
    otel = f"LANGSMITH_OTEL_ENABLED=true\nOTEL_EXPORTER_OTLP_ENDPOINT={url}/spans\n"
    Path(".env").write_text(settings + otel)
    with model_server(following(solution("keys"))) as model:
        assert arcloom("play", "--max-actions", "1", "--seed", "4", env=model.env).returncode == 0
    sent = b"".join(body for path, body in posted.items() if path.startswith("/spans"))
    for word in (b"plan", b"scripted", b"game:keys", b"seed:4"):
        assert word in sent
