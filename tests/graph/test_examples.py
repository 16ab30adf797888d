import ast
import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
PRINTS = {
    "first_run.py": "keys-v1: ",
    "custom_node.py": "You have had this board 3 times.",
    "custom_tool.py": "cells have colour 5.",
    "custom_prompt.py": "goal: The framed shape",
    "live_rewire.py": "The new node runs at step",
}


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_an_example_is_short_needs_only_arcloom_and_works(path, capsys):
    text = path.read_text()
    nodes = list(ast.walk(ast.parse(text)))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    assert imported - sys.stdlib_module_names == {"arcloom"}
    assert len(text.splitlines()) < 40
    runpy.run_path(str(path), run_name="__main__")
    assert PRINTS[path.name] in capsys.readouterr().out
