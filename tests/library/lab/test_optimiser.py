import re
import runpy
from pathlib import Path

import pytest

from arcloom.runtime.prompts import Prompts

EXAMPLE = str(Path(__file__).parents[3] / "examples/optimise_prompt.py")


@pytest.mark.slow
def test_gepa_finds_a_better_prompt_from_what_explain_says(capsys, monkeypatch):
    pytest.importorskip("gepa")
    monkeypatch.setattr("sys.argv", [EXAMPLE])
    runpy.run_path(EXAMPLE, run_name="__main__")
    before, after = re.findall(r"went from (\S+) to (\S+)", capsys.readouterr().out)[0]
    assert float(before) == 0 < float(after)
    prompts = Prompts({"planner": Path("optimised.md").read_text()})
    assert prompts.render("planner").endswith('as in {{"n": 30}}.')
