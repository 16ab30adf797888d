"""arcloom in a new environment, from each place that a user may get it."""

import subprocess
import sys
from pathlib import Path

import pytest

# The official starter has packages of these names.
BESIDE = """
import agents, arcloom, tools
[game] = arcloom.play("keys").games
assert game.status == "won" and agents.MINE and tools.MINE
"""


def from_sdist(checkout):
    """With no other flag, the wheel is built from the sdist."""
    subprocess.run(["uv", "build"], cwd=checkout, check=True)
    return next(checkout.glob("dist/*.whl"))


def from_git(checkout):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        subprocess.run([*git, *words], cwd=checkout, check=True)
    return f"git+{checkout.as_uri()}"


def files_of(project):
    """The wheel by its name alone, since it holds the times at which it was built."""
    files = {path.relative_to(project): path for path in project.rglob("*") if path.is_file()}
    return {name: name.suffix == ".whl" or path.read_bytes() for name, path in files.items()}


@pytest.mark.parametrize("source", [from_sdist, from_git])
def test_one_name_is_installed_and_plays_beside_the_users_packages(source, checkout, tmp_path):
    new = tmp_path / "new"
    subprocess.run(["uv", "venv", "--python", sys.executable, new], cwd=checkout, check=True)
    install = ["uv", "pip", "install", "--no-compile-bytecode", "--python", new, source(checkout)]
    subprocess.run(install, cwd=checkout, check=True)
    checkout.rename(tmp_path / "gone")
    [record] = new.glob("lib/*/site-packages/arcloom-*/RECORD")
    tops = {line.partition("/")[0] for line in record.read_text().splitlines()}
    assert tops == {"..", "arcloom", record.parent.name}

    for package in ("agents", "tools"):
        Path(package).mkdir()
        Path(package, "__init__.py").write_text("MINE = True")
    subprocess.run([new / "bin/python", "-c", BESIDE], check=True)

    subprocess.run([new / "bin/arcloom", "new", "installed"], check=True)
    subprocess.run([sys.executable, "-m", "arcloom", "new", "cloned"], check=True)
    assert files_of(Path("installed")) == files_of(Path("cloned"))
