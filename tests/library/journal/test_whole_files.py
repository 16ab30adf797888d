import errno
import os

import pytest

from arcloom import UserError, files


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path):
    files.write(path := tmp_path / "new" / "a.txt", "old\n")
    with pytest.raises(UserError, match="No space left"), files.drafting(path) as draft:
        draft.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert [(one.name, one.read_text()) for one in path.parent.iterdir()] == [("a.txt", "old\n")]


def test_a_folder_appears_whole_and_never_over_one_that_holds_something(tmp_path):
    def make(text):
        with files.drafting(tmp_path / "made") as draft:
            draft.mkdir()
            (draft / "a").write_text(text)
            assert (tmp_path / "made").exists() == (text == "second")

    make("first")
    with pytest.raises(UserError, match="not empty"):
        make("second")
    assert [one.read_text() for one in tmp_path.glob("*/*")] == ["first"]


def test_an_export_replaces_only_its_own_kind_even_through_a_link(tmp_path):
    (notes := tmp_path / "notes").write_text("mine")
    (link := tmp_path / "link.gif").symlink_to(notes)
    with pytest.raises(UserError, match="another kind of file"):
        files.write(link, b"GIF89a 1", kind=b"GIF8")
    assert notes.read_text() == "mine"
    notes.write_text("")
    notes.chmod(0o600)
    for content in (b"GIF89a 1", b"GIF89a 2"):
        files.write(link, content, kind=b"GIF8")
    assert link.is_symlink()
    assert (notes.read_bytes(), notes.stat().st_mode & 0o777) == (b"GIF89a 2", 0o600)
