"""`arcloom new`, with this environment. tests/install gives a project its own."""

import json
import subprocess
import sys
import tomllib
from pathlib import Path
from zipfile import ZipFile

import pytest

from tests.support.command import command

ROOT = Path(__file__).parents[3]


def test_a_project_holds_the_agent_and_the_library_that_it_depends_on():
    assert command("new", "a b/mine").code == 0
    for name in ("agents/planner.py", "prompts/tools/act.md", ".env.example"):
        assert Path("a b/mine", name).read_bytes() == (ROOT / name).read_bytes()
    project = tomllib.loads(Path("a b/mine/pyproject.toml").read_text())
    with ZipFile(Path("a b/mine", project["tool"]["uv"]["sources"]["arcloom"]["path"])) as wheel:
        names = wheel.namelist()
    assert {name.partition("/")[0].partition("-")[0] for name in names} == {"arcloom"}
    assert "arcloom/starter/tools/act.py" in names and not any(".pyc" in name for name in names)


def test_the_folder_that_you_stand_in_is_filled(monkeypatch):
    Path("mine").mkdir()
    monkeypatch.chdir("mine")
    assert command("new", ".").code == 0
    assert Path("graph/nodes/plan.py").is_file() and not Path(".new").exists()


@pytest.mark.parametrize("name", ["mine", "mine/notes.txt", "mine/notes.txt/under"])
def test_nothing_of_the_users_is_written_over(name):
    Path("mine").mkdir()
    Path("mine/notes.txt").write_text("Mine.")
    said = command("new", name)
    assert said.code == 2 and name in said.err
    assert [path.read_text() for path in Path("mine").iterdir()] == ["Mine."]


@pytest.mark.slow
def test_worker_processes_play_with_the_users_edit():
    command("new", "mine")
    with Path("mine/graph/nodes/explore.py").open("a") as node:
        node.write("\nimport os\nopen(f'../{os.getpid()}.loaded', 'w').close()\n")
    swarm = [sys.executable, "-m", "arcloom", "swarm", "--workers=2", "--max-actions=3", "--json"]
    games = json.loads(subprocess.check_output(swarm, cwd="mine"))["games"]
    assert {game["actions"] for game in games} == {3} and len([*Path().glob("*.loaded")]) > 1
