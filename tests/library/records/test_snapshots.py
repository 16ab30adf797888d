"""What a log keeps by step, for forks."""

import os
import random

import pytest

from arcloom.log.branching import snapshots
from arcloom.log.branching.snapshots import Snapshots, newest_snapshot
from arcloom.log.facts import Fact
from arcloom.log.game_log import GameLog


@pytest.fixture
def log(tmp_path):
    (tmp_path / "files").mkdir()
    with GameLog(tmp_path / "log.db") as log:
        yield log


def test_a_value_that_grows_costs_only_its_growth(log):
    kept, text, draw = Snapshots(log), "", random.Random(0)
    for _ in range(100):
        text += draw.randbytes(250).hex()
        log.set_fact(Fact("story", ""), text)
        kept.take()
    assert newest_snapshot(log.connection).facts == {"story": f'"{text}"'}
    [(size,)] = log.connection.execute("SELECT total(length(data)) FROM snapshots")
    assert size < len(text)


def test_only_plain_files_of_a_bounded_size_are_kept(log, tmp_path, monkeypatch):
    monkeypatch.setattr(snapshots, "LARGEST_FILE", 10)
    files = tmp_path / "files"
    for name, content in {"empty": b"", "gone": b"1", "large": b"x" * 11}.items():
        (files / name).write_bytes(content)
    (files / "link").symlink_to(log.path)
    (files / "up").symlink_to(tmp_path)
    os.mkfifo(files / "pipe")
    Snapshots(log).take()
    (files / "gone").unlink()
    Snapshots(log).take()
    assert newest_snapshot(log.connection).files == {"files/empty": b"", "files/large": None}
