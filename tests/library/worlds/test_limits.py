import os
import sys
from pathlib import Path

import pytest

from arcloom.arena.types import Action
from arcloom.runtime.gate import Move
from arcloom.runtime.signals import Halt
from arcloom.worlds.sandbox import folder, kernel, memory
from tests.support.containers import needs_root, on_machine
from tests.support.model import call, in_order, model_server
from tests.support.playing import game_context, started, wait_until
from tools.python import python

linux = pytest.mark.skipif(sys.platform != "linux", reason="a limit that only Linux enforces")
# The kernel's end of the pipe to the harness.
PIPE = "show.__self__._outgoing"


def is_running(pid):
    stat = Path(f"/proc/{pid}/stat")
    return stat.exists() and stat.read_text().split()[2] != "Z"


def test_slow_code_is_interrupted_and_hung_code_is_replaced(tmp_path, monkeypatch):
    with game_context(tmp_path, python_timeout=0.3) as context:
        code = "kept = 1\nwhile True:\n    try: sum(range(999))\n    except Exception: pass"
        assert "stopped after 0.3 s" in python(context, code).text
        assert python(context, "kept").text == "1"
        monkeypatch.setattr(kernel, "GRACE_SECONDS", 0.5)
        said = python(context, "print('so far'); sum(range(10**15))").text
        assert said.startswith("so far\nPython ran out of time")
        assert "variables" in said
        assert python(context, "'kept' in dir(), len(history)").text == "(False, 1)"


def test_time_spent_in_the_gate_is_not_the_codes(tmp_path):
    with game_context(tmp_path, python_timeout=0.5, pace=0.35) as context:
        assert python(context, "act([3, 3]).played").text == "2"


def test_a_dead_kernel_restarts_and_the_model_is_told(context, run):
    assert "Python exited (7)" in run("import os; os._exit(7)")
    assert "Python died (Segmentation fault" in run("import ctypes; ctypes.string_at(0)")
    run("import os; readout('end', lambda step: os._exit(1))")
    said = context.gate.play([Move(Action(3))] * 2, "planner")
    assert len(said.played) == 1
    assert "starts afresh" in said.played[0].remark
    assert run("len(history)") == "2"


def test_a_kernel_that_dies_inside_its_own_act_loses_no_step(context, run):
    assert "starts afresh" in run("import os; readout('end', lambda s: os._exit(1)); act([3, 3])")
    assert run("len(history)") == str(len(context.history)) == "2"


@linux
def test_memory_files_and_processes_are_limited(tmp_path):
    with game_context(tmp_path, python_memory=256) as context:
        for code, error in {
            "bytearray(300 * 2**20)": "MemoryError",
            "open('big', 'wb').truncate(65 * 2**20)": "File too large",
            "import os; os.fork()": "PermissionError",
            "import threading; threading.Thread().start()": "can't start new thread",
            "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))": "Error",
            "os.symlink('big', 'link')": "PermissionError",
            "os.mkfifo('pipe')": "PermissionError",
            "open('../log.db')": "PermissionError",
        }.items():
            assert error in python(context, code).text


def test_the_folders_limit_holds_however_often_it_is_hit(context, run, monkeypatch):
    monkeypatch.setattr(folder, "MAX_BYTES", 20 * folder.ENTRY_BYTES)
    run("open('first', 'w').close()")
    for attempt in "ab":
        code = f"for n in range(30): np.save(f'{attempt}{{n}}', board)"
        assert "filled its folder" in run(code)
        names = os.listdir(context.folder)  # noqa: PTH208
        assert len(names) == 20 and "first" in names
    assert run("import os\nfor name in os.listdir(): os.remove(name)\nos.listdir()") == "[]"


@linux
def test_a_runs_kernels_are_bounded_together_and_are_the_first_to_go(tmp_path):
    hoard = "import os; held = np.ones(120 * 2**20, np.int8); os.getpid()"
    (tmp_path / "a").mkdir(), (tmp_path / "b").mkdir()
    with (
        game_context(tmp_path / "a", python_total_memory=256) as first,
        game_context(tmp_path / "b", python_total_memory=256) as second,
    ):
        pid = python(first, hoard).text
        assert Path(f"/proc/{pid}/oom_score_adj").read_text() == "1000\n"
        assert "memory that all games share" in python(second, hoard).text
        assert python(first, "held.size > 0").text == python(second, "now.index < 1").text == "True"


@linux
def test_a_large_kernel_goes_when_the_machine_runs_short(run, monkeypatch):
    monkeypatch.setattr(memory, "machine_memory", lambda: memory.Memory(2**40, free=2**30))
    assert run("1 + 1") == "2"
    assert "memory that all games share" in run("held = np.ones(120 * 2**20, np.int8)")


@pytest.mark.slow
@needs_root
@pytest.mark.parametrize(("machine", "level"), [("no Landlock", "on"), ("no seccomp", "files")])
def test_clumsy_code_ends_no_game_in_a_plain_container(tmp_path, machine, level):
    (mine := tmp_path / "mine.txt").write_text("Mine.")

    def there():
        with game_context(tmp_path, sandbox=level, python_timeout=1, python_memory=256) as context:
            for code, said in {
                "while True: pass": "stopped after 1 s",
                "np.ones(300 * 2**20, np.int8)": "MemoryError",
                f"open({str(mine)!r}).read()": "FileNotFoundError",
                "import os; os.fork()": "Error",
                "import threading; threading.Thread().start()": "can't start new thread",
                "for n in range(2100): open(str(n), 'w').close()": "filled its folder",
                "act(3).played": "1",
            }.items():
                assert said in python(context, code).text

    on_machine(machine, there)


def test_a_flood_of_output_keeps_its_two_ends(run):
    said = run("print('first\\x1b[2J'); print('x' * 5_000_000); 1 / 0")
    assert len(said) < 11_000
    assert said.startswith("first[2J")
    assert "characters left out" in said
    assert said.endswith("division by zero")
    assert run("print('\\ud83d'); act(3, because='\\ud83d')") == "\\ud83d"


@pytest.mark.parametrize(
    "written",
    [
        "'not JSON'",
        """'{"kind": "done", "pictures": [{"cells": [[1], [1, 2]], "corner": [0, 0]}]}'""",
        """'{"kind": "act", "steps": [{"action": 99}], "because": "", "allow_noops": true}'""",
        "'[' * 100_000",
        "'x' * 2**23",
    ],
)
def test_nonsense_on_the_pipe_ends_only_the_kernel(context, run, written):
    assert "Python sent a" in run(f"print({written}, file={PIPE}, flush=True)")
    assert len(context.history) == 1


def test_a_stop_reaches_running_code(context, run):
    pid = run("import os; os.getpid()")
    context.budget.stop.set()
    with pytest.raises(Halt):
        run("while True: pass")
    with pytest.raises(ProcessLookupError):
        os.kill(int(pid), 0)


@pytest.mark.slow
@linux
def test_a_busy_kernel_dies_with_a_killed_harness(home):
    code = "import os; open('pid', 'w').write(str(os.getpid())); sum(range(10**10))"
    with (
        model_server(in_order(call("python", code=code))) as model,
        started("play", "keys", env=model.env) as harness,
    ):
        pid = wait_until(lambda: "".join(file.read_text() for file in home.rglob("pid")))
        assert is_running(pid)
        harness.kill()
        wait_until(lambda: not is_running(pid), seconds=20)
