import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from arcloom.arena.errors import UserError
from arcloom.journal.curation import recent_changes
from arcloom.journal.entries import Entry
from arcloom.journal.stores import open_journal
from arcloom.log.game_log import GameLog
from tests.library.journal.views import (
    VERSION_1,
    check_independent_seeds,
    check_seeds_of_real_runs,
    check_stale_writes,
    check_version_1,
    view,
    write,
)
from tests.support.playing import arcloom


@pytest.fixture
def url(postgres, request):
    """Of a new, empty database."""
    import psycopg

    with psycopg.connect(postgres.url(), autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {request.node.name}")
    return postgres.url(request.node.name)


def test_many_can_open_a_new_journal_at_once(url):
    def add(number):
        with open_journal(url) as journal:
            journal.put(Entry(text=f"Lesson {number}", game="keys"))

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(add, range(24)))
    with open_journal(url) as journal:
        assert len(journal.entries("keys")) == 24
        assert journal.entries("key") == []


def test_any_text_can_be_kept_changed_and_removed(url):
    with open_journal(url) as journal:
        entry = journal.put(Entry(text="門 '); -- \0", game="keys"))
        assert journal.get(entry.id).text == "門 '); -- \0"
        assert view(journal, "keys").best(5, "門 ');") == [entry]
        journal.edit([entry.id], game="tile")
        assert [found.game for found in journal.entries()] == ["tile"]
        removal = journal.remove([entry.id]).number
        assert journal.entries() == []
        assert [change.size for change in journal.read(recent_changes, 2)] == [1, 1]
        journal.undo(removal)
        assert [found.game for found in journal.entries()] == ["tile"]


def test_one_sentence_from_many_connections_is_one_entry(url):
    def play(seed):
        with open_journal(url) as journal:
            write(view(journal, seed=seed, fresh=seed % 2), "Red kills.")

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(play, range(24)))
    with open_journal(url) as journal:
        assert [entry.supports for entry in journal.entries()] == [24]
        assert view(journal, run="later").entries() == journal.entries()


def test_seeds_are_independent(url, tmp_path):
    with open_journal(url) as journal, GameLog(tmp_path / "log.db") as log:
        check_independent_seeds(journal, log)


def test_seeds_in_workers_are_independent(url, monkeypatch):
    monkeypatch.setenv("ARCLOOM_JOURNAL", url)
    with open_journal(url) as journal:
        check_seeds_of_real_runs(journal, workers=2)


def test_a_stale_write_from_another_connection_is_refused(url):
    with open_journal(url) as mine, open_journal(url) as theirs:
        check_stale_writes(mine, theirs)


def test_a_journal_of_version_1_opens_whole(url):
    from langgraph.store.postgres import PostgresStore

    with closing(sqlite3.connect(VERSION_1)) as file, PostgresStore.from_conn_string(url) as store:
        store.setup()
        for prefix, key, value in file.execute("SELECT prefix, key, value FROM store"):
            store.put(tuple(prefix.split(".")), key, json.loads(value), index=False)
    with open_journal(url) as journal:
        assert [item.value for item in journal.store.search(())] == [{"kept": "by a node"}]
        check_version_1(journal)


def test_the_journal_outlasts_a_restart_of_its_server(url, postgres):
    with open_journal(url) as journal:
        journal.put(Entry(text="Before"))
        postgres.control("restart")
        journal.put(Entry(text="After"))
        assert [entry.text for entry in journal.entries()] == ["Before", "After"]


def test_workers_share_it_and_no_file_has_its_password(url, home):
    flags = ("--game", "keys,trek", "--max-actions", 60, "--workers", 2, "--json")
    done = arcloom("swarm", *flags, env={"ARCLOOM_JOURNAL": url})
    assert [game["actions"] for game in json.loads(done.stdout)["games"]] == [60, 60]
    with open_journal(url) as journal:
        assert {entry.game for entry in journal.entries()} == {"keys", "trek"}
    assert not (home / "journal.db").exists()
    assert not [path for path in home.rglob("*.*") if b"s3cret" in path.read_bytes()]


@pytest.mark.parametrize(
    ("password", "cause"),
    [
        ("hunter2", "password authentication failed"),
        ("hunter2@hunter2", "written as %40"),
        ("hunter2/hunter2", "written as %40"),
        ("hunter2%zz", "written as %40"),
    ],
)
def test_a_bad_password_is_explained_and_not_shown(postgres, password, cause):
    with (
        pytest.raises(UserError, match=cause) as raised,
        open_journal(postgres.url(password=password)),
    ):
        pass
    assert "hunter2" not in str(raised.value)
    assert raised.value.__cause__ is None
