import pytest

from arcloom.runtime.signals import Refusal
from memory.notes import read_notes
from tests.support.playing import game_context
from tools.name import name
from tools.notes import notes
from tools.observe import delete_observation, observe


def test_an_observation_cites_its_evidence_and_can_be_revised_and_deleted(tmp_path):
    with game_context(tmp_path) as context:
        observe(context, "Walls block.")
        (entry,) = context.journal.entries()
        assert (entry.game, entry.run, entry.step, entry.status) == ("keys", "test", 0, "assumed")
        observe(context, "Walls don't block.", "refuted", replaces=f"[{entry.id}]")
        assert [(e.id, e.status) for e in context.journal.entries()] == [(entry.id, "refuted")]
        delete_observation(context, entry.id)
        assert context.journal.entries() == []


def test_what_cannot_be_kept_is_refused(tmp_path):
    with game_context(tmp_path) as context:
        for attempt in (
            lambda: observe(context, " "),
            lambda: observe(context, "x" * 5_000),
            lambda: observe(context, "Seen later.", step=5),
            lambda: delete_observation(context, "nothing"),
            lambda: notes(context, "x" * 5_000),
            lambda: name(context, {1: "x" * 50}),
        ):
            with pytest.raises(Refusal):
                attempt()


def test_names_and_notes_outlast_the_process(tmp_path):
    with game_context(tmp_path) as context:
        name(context, {7: "player"})
        notes(context, "The door wants the key's shape.")
    with game_context(tmp_path) as context:
        assert context.names == {7: "player"}
        assert read_notes(context) == "The door wants the key's shape."
