"""What a user's files import. Each test is a process, since imports outlast a game."""

import json
import shutil
from pathlib import Path

import pytest

from arcloom import starter
from tests.support.playing import arcloom

pytestmark = pytest.mark.slow


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def played(*arguments):
    done = arcloom("play", "--json", *arguments)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["games"][0], done.stderr


def test_a_project_with_its_own_agents_and_tools_keeps_them():
    player = """
from agents.moves import LEFT
from memory.notes import MAX_NOTES
from .moves import RIGHT
def p(seen):
    from tools.mytool import UP
    return [LEFT, RIGHT, UP]
"""
    write({"agents/__init__.py": "", "agents/moves.py": "LEFT, RIGHT = 3, 4"})
    write({"agents/g.py": player, "tools/mytool.py": "UP = 1", "memory/data.txt": ""})
    game, said = played("--player", "agents/g.py:p", "--max-actions", "3")
    assert (game["actions_by"], "explorer" in said) == ({"p": 3}, False)


def test_watch_sees_the_five_folders_and_takes_back_a_save_that_fails():
    for name in starter.FOLDERS:
        shutil.copytree(starter.ROOT / name, name, ignore=shutil.ignore_patterns("__pycache__"))
    saving = """
from pathlib import Path
SAVES = ["def delta(:", "1 / 0", "step_lines = None", "step_lines = lambda *_: ['Mine.']"]
def me(seen):
    with open("heard", "a") as heard:
        print("Mine." in seen.briefing, file=heard)
    if save := SAVES[seen.percept.step.index :][:1]:
        Path("graph/nodes/delta.py").write_text(Path("delta.txt").read_text() + save[0])
    return 3
"""
    write({"pyproject.toml": '[tool.arcloom]\nagent = "."', "me.py": saving})
    shutil.copy("graph/nodes/delta.py", "delta.txt")
    _, said = played("--player", "me.py:me", "--watch", "--max-actions", "5")
    assert Path("heard").read_text().split() == ["False"] * 4 + ["True"]
    assert (said.count("was refused"), "Rolled back" in said) == (2, True)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("tools/think.py", "\ndef think(:", "SyntaxError at line 2 of think.py"),
        ("tools/think.py", "import scipyy", "ModuleNotFoundError at line 1 of think.py"),
        ("graph/nodes/delta.py", "\n\ndef delta(:", "SyntaxError at line 3 of delta.py"),
        ("prompts/compacted.md", "{% if notes %}\n{% endfi %}", "Line 2 of prompts/compacted.md"),
    ],
)
def test_a_broken_file_of_the_agent_is_named_before_anything_plays(name, text, cause):
    for folder in starter.FOLDERS:
        shutil.copytree(starter.ROOT / folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    write({"pyproject.toml": '[tool.arcloom]\nagent = "."\n', name: text})
    done = arcloom("play", "keys", "--model", "seat")
    assert done.returncode == 2
    assert cause in done.stderr and "Traceback" not in done.stderr
