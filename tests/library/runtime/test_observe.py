"""The planner's journal: what it may write, what the gate checks, and what it is told."""

from contextlib import suppress
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcloom.arena.errors import UserError
from arcloom.journal.entries import Entry, Traits
from arcloom.journal.events import Recalled
from arcloom.journal.tables import Tables
from arcloom.kit import JournalNews
from arcloom.runtime.evidence import read_rule
from arcloom.runtime.gate import Move
from arcloom.runtime.signals import Refusal
from arcloom.worlds.sandbox.kept import keep_model, recall_model
from graph.nodes.reflect import reflect
from memory.recall import GAME_ROOM, SHARED_ROOM, recalled
from tests.library.journal.views import view, write
from tests.support.playing import game_context, solution
from tools.observe import delete_observation, observe
from tools.recall import recall

FIRST = solution("keys")[0]


@pytest.fixture
def context(tmp_path):
    with game_context(tmp_path) as opened:
        yield opened


@pytest.fixture
def journal(context):
    return context.journal.whole


def step(context, by="planner"):
    context.gate.play([Move(FIRST)], by, allow_noops=True)


def test_a_persons_entry_can_only_be_disputed(context, journal):
    mine = journal.put(Entry(text="Walls block.", game="keys"))
    step(context)
    with pytest.raises(Refusal, match="disputes="):
        observe(context, "They don't.", "verified", replaces=mine.id)
    with pytest.raises(Refusal, match="disputes="):
        delete_observation(context, mine.id)
    observe(context, "I walked through one.", disputes=mine.id)
    entry = journal.get(mine.id)
    assert (entry.content, entry.disputed) == (mine.content, True)
    assert [(one.step, one.note) for one in journal.evidence(entry)] == [
        (1, "I walked through one.")
    ]
    assert not journal.edit([mine.id], status="verified").entries[0].disputed


def test_the_planner_is_told_that_a_person_removed_its_lesson(context, journal):
    observe(context, "Walls block.")
    journal.remove([journal.entries()[0].id])
    assert "a person removed" in observe(context, "walls block")
    assert journal.entries() == []


def test_verified_needs_a_step_that_shows_it(context):
    with pytest.raises(Refusal, match="needs a step"):
        observe(context, "It moves.", "verified")
    step(context)
    for claim, cause in ((f"{FIRST}: noop", "contradicts"), ("ACTION7: noop", "isn't one")):
        with pytest.raises(Refusal, match=cause):
            observe(context, "It moves.", "verified", claim=claim)
    observe(context, "It moves.", "verified", claim=f"{FIRST}: change")
    assert [entry.status for entry in context.journal.entries()] == ["verified"]


def test_later_play_confirms_and_refutes_claims(context, journal):
    colour = context.history.latest.board[0, 0]
    claims = {
        f"{FIRST}: change": "verified",
        f"{FIRST} on level 1 if 0,0={colour}: noop": "refuted",
        f"{FIRST} on level 2: noop": "assumed",
        f"{FIRST} if 0,0={(colour + 1) % 16}: noop": "assumed",
        "ACTION7: noop": "assumed",
        "not a claim": "assumed",
    }
    for claim in claims:
        write(view(journal, "keys", run="test"), claim, claim=claim)
    mine = journal.put(Entry(text="Mine.", game="keys", claim=f"{FIRST}: noop"))
    step(context, by="explorer")
    assert {e.claim: e.status for e in journal.entries() if e.id != mine.id} == claims
    assert (journal.get(mine.id).status, journal.get(mine.id).disputed) == ("assumed", True)
    (miss,) = journal.evidence(mine)
    assert (miss.author, miss.step) == ("gate", 1) and "expected `noop`" in miss.note


pieces = ["ACTION1", "action6", " ", "3,4", "70,0", "on level 2", "if", "=9", "=16", ":", "noop"]


@settings(derandomize=True, max_examples=150, database=None, deadline=None)
@given(st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=8))
def test_any_claim_is_read_or_refused(parts):
    with suppress(UserError):
        rule = read_rule("".join(parts))
        assert rule.claims and read_rule(rule.text) == rule


def test_a_claim_is_read_in_any_case_and_spacing():
    rule = read_rule("  action6  12 , 40 ON LEVEL 2 if 3,4 = 9 :Cell 3,4=8 ")
    assert (rule.action, rule.point, rule.level, rule.cell) == (6, (12, 40), 2, (3, 4, 9))


def test_the_prompt_gets_the_best_evidence_and_the_likest_games(context, journal):
    context.journal.percept = context.history.latest
    like, unlike = context.journal.traits, Traits(actions=(6,), grid=63)
    crowd = [
        Entry(text=f"Filler {n} {'x' * 80}", game=game, traits=unlike, author="planner", supports=2)
        for n in range(250)
        for game in ("keys", None)
    ]
    proven = Entry(text="Proven.", game="keys", author="planner", supports=9)
    hidden = Entry(text="A needle.", game="keys", author="planner")
    kindred = Entry(text="Kindred.", traits=like, author="planner")
    journal.change(Tables.save, "added", [proven, hidden, kindred, *crowd])
    context.conversation = lambda: chat
    chat = SimpleNamespace(window=128_000)
    (told,) = recalled(context)
    assert "Proven. (9 plays for)" in told and "Kindred." in told and "needle" not in told
    assert GAME_ROOM < len(told) < GAME_ROOM + SHARED_ROOM + 200
    assert recall(context, "NEEDLE") == f"[{hidden.id}] (assumed) A needle."
    first, search = (logged.event.entries for logged in context.log.events(Recalled))
    assert all(id_ in told for id_ in first) and list(search) == [hidden.id]
    chat.window = 4_096
    (short,) = recalled(context, afresh=True)
    assert "Proven." in short and len(short) < 2_200


def test_the_planner_hears_of_each_change_once(context, journal):
    other = view(journal, "keys", run="test")
    old = write(other, "Old.")
    context.conversation = lambda: SimpleNamespace(window=128_000)
    assert "Old." in recalled(context)[0]
    observe(context, "Its own.")
    write(view(journal, "keys", run="test", seed=2), "Another seed's.")
    write(view(journal, "trek", run="test"), "Another game's lesson.", shared=True)
    assert recalled(context) == []
    write(other, "New.")
    journal.edit([old.id], game="trek")
    (told,) = recalled(context)
    assert "New." in told and f"No longer in the journal: {old.id}" in told
    assert recalled(context) == []
    assert JournalNews(context).read(9, 9) == ([], [])
    assert "Another game's lesson." in recalled(context, afresh=True)[0]


def test_each_fresh_seed_keeps_its_own_world_model(context, journal):
    seeds = [view(journal, "keys", seed=seed, fresh=True) for seed in (0, 1)]
    for seed, own in enumerate(seeds):
        context.journal = own
        keep_model(context, SimpleNamespace(level=1, steps=5, source=f"# {seed}"), "planner")
    for seed, own in enumerate(seeds):
        context.journal = own
        assert recall_model(context).source == f"# {seed}"
    assert len(view(journal, "keys", run="later").entries("world_model")) == 2


def test_only_its_own_lesson_spares_a_play_the_reflection(context, journal):
    def asked():
        return bool(reflect({"seen": 0}, SimpleNamespace(context=context))["briefing"])

    step(context)
    write(view(journal, "trek", run="test"), "A lesson.", step=500, shared=True)
    assert asked()
    observe(context, "Keys open doors.")
    assert not asked()
