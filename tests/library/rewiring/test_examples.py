import ast
import re
import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[3] / "examples"
PRINTS = {
    "two_agents.py": "{'planner': 3} {'planner': 6, 'judge': 6}",
    "first_run.py": "keys-v1: ",
    "custom_node.py": "You have had this board 3 times.",
    "custom_tool.py": "cells have colour 5.",
    "custom_prompt.py": "goal: The framed shape",
    "live_rewire.py": "The new node runs at step",
}


@pytest.mark.parametrize("path", [EXAMPLES / name for name in PRINTS], ids=lambda path: path.name)
def test_an_example_is_short_needs_only_arcloom_and_works(path, capsys):
    text = path.read_text()
    nodes = list(ast.walk(ast.parse(text)))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    assert imported - sys.stdlib_module_names <= {"arcloom", "langgraph.graph"}
    assert len(text.splitlines()) < 40
    runpy.run_path(str(path), run_name="__main__")
    assert PRINTS[path.name] in capsys.readouterr().out


def programs_in(page):
    return re.findall(r"^```python\n(.*?)^```", (EXAMPLES.parent / page).read_text(), re.M | re.S)


@pytest.mark.parametrize("recipe", programs_in("docs/cookbook.md"), ids=range(8))
def test_a_recipe_prints_what_its_last_line_says(recipe, capsys, monkeypatch):
    monkeypatch.setenv("ARCLOOM_SANDBOX", "off")
    Path("recipe.py").write_text(recipe)
    runpy.run_path("recipe.py", run_name="__main__")
    assert recipe.splitlines()[-1].removeprefix("# ") in capsys.readouterr().out


def test_the_readme_shows_an_example_as_it_is():
    shown, lines = (
        programs_in("README.md")[0],
        (EXAMPLES / "two_agents.py").read_text().splitlines(),
    )
    assert [line for line in shown.splitlines() if line not in lines and "import" not in line] == []
