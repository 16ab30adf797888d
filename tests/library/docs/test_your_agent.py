"""The changes that docs/your-agent.md shows, made in a copy of the five folders."""

import base64
import io
import json
import re
import shutil
from pathlib import Path

from PIL import Image

from arcloom import starter
from arcloom.arena.types import Action
from tests.support.model import (
    Answer,
    act,
    call,
    count_tokens,
    current_step,
    in_order,
    model_server,
    offers,
    texts,
)
from tests.support.playing import arcloom

PAGE = (starter.ROOT / "docs/your-agent.md").read_text()
WINDOW = 20_000


def make_changes():
    for folder in starter.FOLDERS:
        shutil.copytree(starter.ROOT / folder, folder)
    Path("pyproject.toml").write_text('[tool.arcloom]\nagent = "."\n')
    changes = re.findall(r"^```diff\n--- (\S+)\n(.*?)^```", PAGE, re.M | re.S)
    for name, hunks in changes:
        for hunk in hunks.split("@@\n"):
            lines = hunk.splitlines(keepends=True)
            old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
            text = Path(name).read_text()
            assert text.count(old) == 1, name
            Path(name).write_text(text.replace(old, new))
    return {Path(name).parts[0] for name, _ in changes}


def pacing(request):
    if not offers(request, "act"):
        return Answer("Summary\nI was pacing.")
    return act(Action(3 + current_step(request) % 2), because="to fill the window " * 150)


def test_each_change_takes_one_file_and_reaches_the_model():
    assert make_changes() == set(starter.FOLDERS)
    script = in_order(
        call("count", colour=5),
        call("observe", observation="Only a guess."),
        act(Action(3)),
        call("observe", observation="Left moves me.", status="verified"),
        then=pacing,
    )
    with model_server(script) as model:
        flags = ["--max-actions", 12, "--context-window", WINDOW]
        done = arcloom("play", "keys", *flags, env=model.env)
    assert done.returncode == 0, done.stderr
    first, second, *later = model.requests
    system, briefing = texts(first)
    assert "what you take the goal to be" in system
    assert re.search(r"The board has \d+ colours", briefing)
    assert re.fullmatch(r"\d+ cells\.", texts(second)[-1])
    png = base64.b64decode(re.search(r"base64,([^\"]+)", json.dumps(first))[1])
    assert 256 <= Image.open(io.BytesIO(png)).width < 320
    compacting = next(n for n, request in enumerate(later) if not offers(request, "act"))
    assert count_tokens(later[compacting]) < 0.7 * WINDOW
    restart = "".join(texts(later[compacting + 1]))
    assert "Left moves me." in restart and "Only a guess." not in restart
