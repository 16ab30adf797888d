"""A run is made whole or not at all, is known by its id, and can be deleted."""

import pytest

import arcloom
from arcloom.api import prepare
from arcloom.log.events import Notice
from arcloom.run.runs import Run, find_run, run_folders
from tests.support.command import command


def test_a_kill_as_a_run_is_made_leaves_its_name_free(home, monkeypatch):
    def killed(play, log):
        log.add(Notice(text="half made"))
        monkeypatch.setattr("shutil.rmtree", lambda *_, **__: None)  # A kill tidies nothing.
        raise KeyboardInterrupt

    record = prepare("keys", name="first").run.record
    with pytest.raises(KeyboardInterrupt):
        Run.create(home, "try", record, killed)
    assert any(home.glob("runs/.*")) and run_folders(home) == [home / "runs/first"]
    run = prepare("keys", name="try").run
    with run.log(run.one_play()) as log:
        assert not log.events(Notice)


def test_logs_that_lack_a_record_are_never_adopted(home):
    prepare("keys", name="try")
    (home / "runs/try/run.json").unlink()
    assert "is in the way" in command("play", "--name", "try").err


def test_a_fork_knows_its_source_from_a_later_run_of_that_name(home):
    arcloom.play("keys", max_actions=2, name="a")
    arcloom.fork("a", step=1, name="b")
    source = find_run(home, "a").id
    assert command("runs", "rm", "a").code == 0
    assert find_run(home, "b").one_play().origin.run_id == source
    assert prepare("keys", name="a").run.id != source
    assert command("verify", "b").code == 0


def test_rm_deletes_all_that_it_is_given_or_none(home):
    runs = [prepare("keys", name=name).run for name in ("a", "b", "damaged")]
    (runs[2].folder / "run.json").write_text("{")
    with runs[1].driving():
        assert "playing the run b" in command("runs", "rm", "a", "b").err
    assert command("runs", "rm", "a", "typo").code == command("runs", "rm", "..").code == 2
    assert len(run_folders(home)) == 3
    assert command("runs", "rm", "a", runs[1].folder, "damaged", "a").code == 0
    assert not any(home.glob("runs/*"))
