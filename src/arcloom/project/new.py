"""Writes a project: the five folders, their tests, and the library that they run on."""

import sys
from importlib.metadata import metadata
from pathlib import Path

from arcloom.arena.errors import UserError
from arcloom.files import drafting, fill
from arcloom.project.library import library_files, starter_files, write_wheel

PYPROJECT = """\
[project]
name = "my-arc-agent"
version = "0.1.0"
requires-python = ">=3.12"
dependencies = ["arcloom"]

[project.optional-dependencies]
{extras}

[dependency-groups]
dev = ["pytest>=9,<10"]

# The folder whose agents/, graph/, memory/, prompts/ and tools/ play.
[tool.arcloom]
agent = "."

[tool.uv]
compile-bytecode = true

# arcloom is on no package index. For another version: uv add PATH_OR_GIT_URL
[tool.uv.sources]
arcloom = {{ path = "vendor/{wheel}" }}

[tool.pytest.ini_options]
testpaths = ["tests"]
pythonpath = ["."]
addopts = "--import-mode=importlib"
"""
README = """\
# My ARC-AGI-3 agent

These five folders are the agent. Edit them in place, and the next game plays with your change.

| Folder | What it decides |
|---|---|
| `graph/` | The steps of a turn, the picture and the briefing |
| `agents/` | How the planner is asked, and when its conversation is compacted |
| `tools/` | What the model may call |
| `memory/` | What is recalled, and what is kept |
| `prompts/` | All the words |

```sh
uv run arcloom play      # a bundled game, with no key
uv run pytest            # the tests in tests/agent/
uv run arcloom ui        # replay your runs in a browser
cp .env.example .env     # then set your model and your keys there
uv run arcloom swarm     # every game at once
uv run arcloom resume    # after Ctrl-C, a crash or an outage
uv run arcloom bundle    # a notebook for Kaggle
```

`vendor/` holds the arcloom library that wrote this project, so commit it too. Without uv, install
that wheel with pip. The manual is in arcloom's repository: begin with `docs/your-agent.md`.
"""
IGNORED = ".arcloom/ .env .*_cache/ .venv/ __pycache__/ dist/ environment_files/ recordings/"


def write_project(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise UserError(f"{folder} is not an empty folder, so it was left alone. Name a new one.")
    extras = metadata("arcloom").get_all("Provides-Extra", [])
    # An empty folder is filled and not replaced, since a shell may stand in it.
    with drafting(place := folder / ".new" if folder.exists() else folder) as draft:
        texts = {
            "pyproject.toml": PYPROJECT.format(
                extras="\n".join(f'{extra} = ["arcloom[{extra}]"]' for extra in extras),
                wheel=write_wheel(draft / "vendor", library_files()).name,
            ),
            "README.md": README,
            ".gitignore": IGNORED.replace(" ", "\n") + "\n",
            ".python-version": "{}.{}\n".format(*sys.version_info),
        }
        fill(draft, starter_files() | {name: text.encode() for name, text in texts.items()})
    if place != folder:
        for part in place.iterdir():
            part.rename(folder / part.name)
        place.rmdir()
