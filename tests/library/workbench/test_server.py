import re
import signal
import socket

import httpx
import pytest

from arcloom.arena.errors import UserError
from arcloom.settings import Settings
from arcloom.workbench.server import STATIC, open_workbench
from tests.library.workbench.plays import KEYS
from tests.support.playing import started
from tests.support.workbench import serving

REQUESTS = [
    ("GET", "/runs"),
    ("GET", f"{KEYS}/steps/0"),
    ("GET", "/journal"),
    ("POST", "/journal"),
    ("POST", "/runs/demo/edit"),
    ("PUT", "/recordings/a.jsonl"),
]


def statuses(api, **headers):
    return {
        api.request(method, path, headers=headers, json={"text": "x"}).status_code
        for method, path in REQUESTS
    }


def test_nothing_is_read_or_changed_without_the_token_or_from_another_site(demo, api):
    journal = api.get("/journal").json()

    assert statuses(api, Authorization="") == {401}
    assert statuses(api, Authorization="Bearer wrong") == {401}
    assert statuses(api, Origin="http://127.0.0.1:1") == {403}
    assert statuses(api, Origin="null") == {403}
    assert statuses(api, Host="127.0.0.1.example") == {403}
    assert api.get("/journal").json() == journal


def test_it_listens_on_loopback_and_answers_through_a_tunnel(workbench, api):
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}

    assert workbench.listener.getsockname()[0] == "127.0.0.1"
    assert api.get("/runs", headers=tunnel).status_code == 200


def test_the_page_needs_no_token_and_may_load_nothing_from_elsewhere(workbench, api):
    page = api.get(workbench.origin, headers={"Authorization": ""})

    assert page.status_code == 200
    assert workbench.token not in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]
    files = [path for path in STATIC.rglob("*") if path.is_file()]
    addresses = {a for path in files for a in re.findall(r'https?://[^\s"]+', path.read_text())}
    assert addresses == {"http://www.w3.org/2000/svg"}  # A namespace, which is never fetched.


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("/runs/nope", "no run 'nope'"),
        ("/runs/demo/nope/timeline", "no game 'nope'"),
        ("/runs/~/nope/timeline", "No recording called 'nope'"),
        (f"{KEYS}/frames/999", "no step 999"),
        (f"{KEYS}/steps/-1", "page: Input should be greater"),
        (f"{KEYS}/pictures/nope", "no such picture"),
    ],
)
def test_a_bad_address_gets_a_reason(demo, api, path, words):
    reply = api.get(path)

    assert reply.status_code == 400
    assert words in reply.json()["error"]


def test_a_run_is_opened_by_name_or_from_outside_the_home(demo, home, tmp_path):
    with serving("demo") as workbench:
        assert workbench.url.endswith(f"#{KEYS}")
    moved = (home / "runs" / "demo").rename(tmp_path / "theirs")
    with serving(str(moved)) as workbench:
        headers = {"Authorization": f"Bearer {workbench.token}"}
        run = httpx.get(f"{workbench.origin}/api/runs/theirs", headers=headers, trust_env=False)
    assert run.json()["statuses"] == ["won"]
    with pytest.raises(UserError, match="no run 'demo'"), serving("demo"):
        pass


def test_the_command_prints_its_address_and_stops_quietly():
    with started("ui", "--no-browser", "--port", 0) as process:
        url = process.stdout.readline().strip()
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{32}", url)
        assert httpx.get(url, trust_env=False, timeout=90).status_code == 200
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
        assert "Traceback" not in process.stderr.read()


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        with pytest.raises(UserError, match=f"port {port}"), open_workbench(Settings(), port=port):
            pass
