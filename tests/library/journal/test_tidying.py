import json

import pytest
from langchain_core.language_models import FakeListChatModel

from arcloom.arena.errors import UserError
from arcloom.cli.journal.tidier import advise, to_show
from arcloom.journal.entries import Entry
from arcloom.journal.tidying import accept, propose
from tests.library.journal.views import texts, view, write

RULE = "The red door opens when a key touches it from above."


@pytest.mark.parametrize(
    ("other", "merges"),
    [
        ("red door  opens when the key touches it from above", True),
        ("The red doors open when a key touches them from above.", False),
        ("The red door rarely opens when a key touches it from above.", False),
        ("The red door opens when key A touches it from above.", False),
        ("The red door opens when a key touches it from above?", False),
        ("The red door opens when a small key touches it from above.", False),
        ("The blue door opens when a key touches it from above.", False),
        ("The red door never opens when a key touches it from above.", False),
        ("The red door doesn\u2019t open when a key touches it from above.", False),
        ("The red door opens when 2 keys touch it from above.", False),
        ("The red key opens when a door touches it from above.", False),
    ],
)
def test_only_near_copies_are_proposed(other, merges):
    assert len(propose([Entry(text=text, game="maze") for text in (RULE, other)])) == merges


@pytest.mark.parametrize(
    "pair",
    [("energy > 10", "energy < 10"), ("Red kills", "Red rarely kills"), ("x + 1", "x -1")],
)
def test_opposites_are_merged_neither_by_wording_nor_by_a_model(pair):
    entries = [Entry(text=text, game="maze") for text in pair]
    advice = {"merges": [{"ids": [entry.id for entry in entries], "text": pair[0]}]}
    model = FakeListChatModel(responses=[json.dumps(advice)])
    assert propose(entries) == advise(model, entries) == []


def test_a_merge_joins_evidence_and_later_writes_and_can_be_undone(journal):
    write(view(journal), "Red kills.")
    write(view(journal, seed=1), "The red kills.")
    before = journal.entries()
    change = journal.change(accept, propose(before)).number
    write(view(journal, seed=2), "The red kills.")
    assert [(e.text, e.supports) for e in journal.entries()] == [("Red kills.", 3)]
    journal.undo(change)
    assert texts(journal.entries()) == texts(before)


def test_what_three_games_say_becomes_a_lesson_once(journal):
    for game in "abc":
        write(view(journal, game), "Time runs out. It held 1 of 1 times.")
        write(view(journal, game), "ACTION5 does nothing.")
    journal.change(accept, propose(journal.entries()))
    assert [(e.text, e.supports) for e in view(journal).entries()] == [("Time runs out.", 3)]
    assert propose(journal.entries()) == []


def test_a_proposal_about_an_entry_that_has_changed_is_refused(journal):
    ids = [write(view(journal), text).id for text in ("Red kills.", "The red kills.")]
    proposals = propose(journal.entries())
    journal.edit(ids[1:], text="Red heals.")
    with pytest.raises(UserError, match="has changed"):
        journal.change(accept, proposals)


def test_a_model_cannot_reword_a_person_or_merge_across_games(journal):
    mine = journal.put(Entry(text="Lava is deadly.", game="maze")).id
    its, far = (write(view(journal, game), "Red kills.").id for game in ("maze", "other"))
    groups = [[its, far], [its, "nothing"], [its, mine], [mine, its]]
    advice = {
        "merges": [{"ids": ids, "text": "Its own words."} for ids in groups],
        "lessons": [{"ids": ids, "text": "Beware of red."} for ids in groups],
    }
    model = FakeListChatModel(responses=[f"```json\n{json.dumps(advice)}\n```"])
    proposals = advise(model, to_show(journal.entries(), 8_000))
    assert [(one.kind, one.text) for one in proposals] == [
        ("lesson", "Beware of red."),
        ("merge", "Lava is deadly."),
    ]
