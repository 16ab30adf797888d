"""Exports, imports, and what version 1 stored."""

import json
import shutil
import sqlite3
from contextlib import closing, suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langgraph.store.sqlite import SqliteStore

from arcloom.arena.errors import UserError
from arcloom.journal.curation import Exported, take_in
from arcloom.journal.entries import Entry
from arcloom.journal.exchange import as_lines, as_markdown, read_entries
from arcloom.journal.stores import open_journal
from tests.library.journal.views import VERSION_1, VERSION_1_EXPORT, check_version_1

seeded = settings(derandomize=True, max_examples=40, database=None, deadline=None)


def test_a_journal_of_version_1_opens_whole(tmp_path):
    path = str(shutil.copy(VERSION_1, tmp_path))
    with open_journal(path) as journal:
        first = journal.entries()
    with open_journal(path) as journal:
        assert journal.entries() == first
        assert [item.value for item in journal.store.search(())] == [{"kept": "by a node"}]
        check_version_1(journal)


def test_an_export_of_version_1_is_imported_whole_and_once(journal):
    assert journal.change(take_in, read_entries(VERSION_1_EXPORT), "imported").number
    assert not journal.change(take_in, read_entries(VERSION_1_EXPORT), "imported").number
    check_version_1(journal)


def test_a_journal_that_cannot_be_written_is_read_and_left_as_it_is(tmp_path, monkeypatch):
    path = shutil.copy(VERSION_1, tmp_path / "kept.db")
    monkeypatch.setattr("os.access", lambda *_: False)  # No file's mode stops root.
    with open_journal(str(path)) as journal:
        assert journal.get("0fa83c0b").game == "trek"
        with pytest.raises(UserError, match="readonly"):
            journal.remove(["0fa83c0b"])
    assert path.read_bytes() == VERSION_1.read_bytes()


def test_a_newer_journal_is_refused(journal, tmp_path):
    journal.store.conn.execute("UPDATE journal_format SET version = version + 1")
    with pytest.raises(UserError, match="newer"), open_journal(str(tmp_path / "journal.db")):
        pass


@seeded
@given(st.lists(st.text(min_size=1).filter(str.strip), max_size=4), st.sampled_from(["\n", "\r\n"]))
def test_an_export_reads_back_however_it_was_saved(tmp_path_factory, words, line_end):
    entries = [Exported(Entry(text=text, game="maze")) for text in words]
    path = tmp_path_factory.mktemp("export") / "entries.jsonl"
    path.write_bytes(("\ufeff\n" + as_lines(entries) + "  \n").replace("\n", line_end).encode())
    assert read_entries(path) == entries


fields = st.dictionaries(st.sampled_from(["text", "id", "x", "evidence"]), st.none())


@seeded
@given(st.binary(max_size=40) | fields | st.lists(fields | st.integers(), max_size=2))
def test_any_file_is_read_or_refused(tmp_path_factory, content):
    path = tmp_path_factory.mktemp("import") / "file"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    with suppress(UserError):
        assert read_entries(path) == []


def test_the_official_starters_memory_is_imported(tmp_path):
    with closing(sqlite3.connect(tmp_path / "memory.db", isolation_level=None)) as connection:
        SqliteStore(connection).setup()
        # As the starter leaves it: a namespace spelt out letter by letter, and a bare string.
        row = (".".join("observations"), "1", json.dumps("The door needs a key.").encode())
        connection.execute("INSERT INTO store (prefix, key, value) VALUES (?, ?, ?)", row)
    entry = read_entries(tmp_path / "memory.db", game="maze")[0].entry
    assert (entry.text, entry.game, entry.author) == ("The door needs a key.", "maze", "starter")
    assert read_entries(tmp_path / "memory.db", game="maze")[0].entry.id == entry.id


def test_another_journal_is_imported(journal, tmp_path):
    entry = journal.put(Entry(text="From elsewhere."))
    assert read_entries(tmp_path / "journal.db") == [Exported(entry)]


def test_markup_in_an_entry_stays_text_in_markdown():
    page = as_markdown([Exported(Entry(text="<img src=x>\n# [a](b)\x1b", game="maze"))])
    assert "## maze\n\n- **Assumed.** \\<img src=x\\> \\# \\[a\\](b)\n" in page
