import json
import subprocess
import sys

import pytest


def from_wheel(checkout):
    subprocess.run(["uv", "build", "--wheel"], cwd=checkout, check=True)
    return next(checkout.glob("dist/*.whl"))


def from_git(checkout):
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        subprocess.run([*git, *words], cwd=checkout, check=True)
    return f"git+{checkout.as_uri()}"


@pytest.mark.parametrize("source", [from_wheel, from_git])
def test_play_works_in_a_new_environment(source, checkout, tmp_path):
    new = tmp_path / "new"
    subprocess.run(["uv", "venv", "--python", sys.executable, new], cwd=checkout, check=True)
    install = ["uv", "pip", "install", "--no-compile-bytecode", "--python", new, source(checkout)]
    subprocess.run(install, cwd=checkout, check=True)
    checkout.rename(tmp_path / "gone")
    played = subprocess.check_output([new / "bin/arcloom", "play", "--json"])
    assert json.loads(played)["games"][0]["levels_completed"] >= 1
