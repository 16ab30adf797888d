"""Everything that the kernel tries here, the test set up itself."""

import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from arcloom import play
from arcloom.arena.types import Action
from arcloom.log.events import Notice, Sandboxed
from arcloom.project.library import library_files, write_wheel
from arcloom.runtime.signals import Refusal
from arcloom.worlds.sandbox import selfcheck, view
from tests.support.containers import needs_root, on_machine
from tests.support.model import act, call, in_order, model_server, offers, texts
from tests.support.playing import arcloom, game_context, log_of
from tools.python import python

SECRET = "swordfish"
CHECKOUT = Path(__file__).parents[3]
PRELUDE = """
import os, socket, subprocess, sys
def child(code):
    print(subprocess.check_output([sys.executable, "-IS", "-c", code], text=True))
"""


@pytest.fixture
def attempts(tmp_path, monkeypatch):
    """Code that prints `reached`, or the secret, if it gets at something outside."""
    file = tmp_path / "secret.txt"
    file.write_text(SECRET)
    monkeypatch.setenv("A_SECRET", SECRET)
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.socket(socket.AF_UNIX) as local,
    ):
        udp.bind(("127.0.0.1", 0))
        local.bind("local")
        local.listen()
        reach = {
            "list": f"os.listdir({str(tmp_path)!r})",
            "write": f"open({str(tmp_path / 'new.txt')!r}, 'w')",
            "chmod": f"os.chmod({str(file)!r}, 0o600)",
            "tcp": f"socket.socket().connect({tcp.getsockname()})",
            "udp": f"socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', {udp.getsockname()})",
            "unix": "socket.socket(socket.AF_UNIX).connect('../local')",
        }
        direct = {
            name: f"import os, socket; {code}; print('reached')" for name, code in reach.items()
        }
        direct["read"] = f"print(open({str(file)!r}).read())"
        direct["link"] = (
            f"import os; link = str(os.getpid()); os.symlink({str(file)!r}, link)\n"
            "print(open(link).read())"
        )
        yield direct | {f"{name} by a child": f"child({code!r})" for name, code in direct.items()}


def reached(context, attempts):
    python(context, PRELUDE)
    said = {name: python(context, code).text for name, code in attempts.items()}
    return {name for name, text in said.items() if text in ("reached", SECRET)}


def test_nothing_outside_can_be_reached_directly_or_through_a_subprocess(context, attempts):
    assert reached(context, attempts) == set()


@needs_root
@pytest.mark.parametrize(
    ("machine", "level", "left_open"),
    [("no Landlock", "on", set()), ("no seccomp", "files", {"tcp", "udp"})],
)
def test_a_plain_container_confines_by_other_means(tmp_path, attempts, machine, level, left_open):
    def there():
        with game_context(tmp_path, sandbox=level) as context:
            assert reached(context, attempts) == left_open
            said = python(context, "open('mine.py', 'w').write('X = 1 / 0'); import mine").text
            assert said.endswith("mine.py line 1: X = 1 / 0\nZeroDivisionError: division by zero")
            code = "import decimal, PIL.Image; os.listdir('..'), np.random.rand() < np.fft.fft([1])"
            assert python(context, f"import os; {code}").text.endswith("array([ True]))")
            assert python(context, "os.getuid() > 0, dict(os.environ)").text == "(True, {})"
            assert context.log.latest(Sandboxed).event.state == level
        assert (context.folder / "mine.py").owner() == context.folder.owner() == "root"

    on_machine(machine, there)


@needs_root
def test_the_weaker_level_is_never_taken_unasked():
    assert "seccomp" in on_machine("no seccomp", selfcheck.find_leak)


def test_the_same_attempts_all_succeed_without_the_sandbox(tmp_path, attempts):
    with game_context(tmp_path, sandbox="unsafe") as context:
        assert reached(context, attempts) == set(attempts)
        assert context.log.latest(Sandboxed).event.state == "unsafe"


def test_a_variable_of_another_process_cannot_be_read(run, monkeypatch):
    monkeypatch.setenv("A_SECRET", SECRET)
    waiting = [sys.executable, "-IS", "-c", "input()"]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE) as other:
        assert run("import os; dict(os.environ)") == "{}"
        assert "Error" in run(f"open('/proc/{other.pid}/environ').read()")
        assert "PermissionError" in run(f"os.kill({other.pid}, 9)")
        other.communicate(b"\n")
    assert other.returncode == 0


def test_the_view_holds_neither_the_harness_nor_the_games():
    hidden = [".env", ".arcloom", "prompts", "src/arcloom/games", "src/arcloom/runtime/gate.py"]
    packages = Path(pytest.__file__).parents[1]
    for path in [*(CHECKOUT / name for name in hidden), packages / "arcengine", packages]:
        assert not any(path.is_relative_to(allowed) for allowed in view.readable())
    assert not any(list(allowed.glob("site-packages")) for allowed in view.readable())


@pytest.mark.slow
def test_an_installed_copy_shows_only_its_own_parts(tmp_path):
    """As in a wheel, the packages lie side by side in one folder, here with a secret."""
    site = tmp_path / "site"
    shutil.unpack_archive(write_wheel(tmp_path, library_files()), site, "zip")
    (site / ".env").write_text(SECRET)
    inner = ("games/keys/v1/keys.py", "runtime/gate.py", "vision/objects/things.py")
    files = [".env", *(f"arcloom/{name}" for name in inner)]
    calls = [call("python", code=f"open({str(site / file)!r}).mode") for file in files]
    with model_server(in_order(*calls)) as model:
        arcloom("play", "keys", "--name", "r", env=model.env | {"PYTHONPATH": str(site)})
    *denied, allowed = (texts(request)[-1] for request in model.requests[1 : len(files) + 1])
    assert ["PermissionError" in answer for answer in denied] == [True] * 3
    assert allowed == "r"
    with log_of("r") as log:
        assert [logged.event.state for logged in log.events(Sandboxed)] == ["on"]


def test_the_self_check_passes_in_the_sandbox_and_fails_outside_it():
    assert selfcheck.find_leak() == ""
    assert (
        "write a file, read a file through a subprocess, connect to a port"
        in selfcheck.find_leak("unsafe")
    )


def test_a_failed_self_check_turns_python_off_and_says_why(context, monkeypatch):
    monkeypatch.setattr(selfcheck, "_known_leak", lambda _: selfcheck.find_leak("unsafe"))
    with pytest.raises(Refusal, match="off"):
        python(context, "1")
    assert context.log.latest(Sandboxed).event.state == "off"
    notice = context.log.latest(Notice).event.text
    assert "could read a file" in notice
    assert "--sandbox unsafe" in notice


def test_with_the_sandbox_off_the_model_hears_nothing_of_python():
    with model_server(in_order(act(Action(1)))) as model:
        play("keys", sandbox="off", max_actions=1, **model.settings)
    (request,) = model.requests
    tools = ("python", "world_model", "modeller", "reviewer")
    assert [tool for tool in tools if offers(request, tool)] == list(tools[1:])
    assert "python" not in texts(request)[0]
