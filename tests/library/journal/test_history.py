"""A person, the planner, the explorer and two seeds of a swarm, in any order."""

from contextlib import ExitStack, suppress

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from arcloom.arena.errors import UserError
from arcloom.journal import tidying
from arcloom.journal.curation import last_change
from arcloom.journal.entries import Entry
from arcloom.journal.stores import open_journal
from arcloom.journal.tables import Tables
from tests.library.journal.views import check_stale_writes, texts, view, write

# Few, so that writers keep meeting.
words = st.sampled_from(["Red kills.", "red  kills", "The red kills!", "Walls block.", "Go up."])
statuses = st.sampled_from(["assumed", "verified", "refuted"])
players = st.sampled_from(["alone", "seed 0", "seed 1", "fresh"])
choices = st.integers(0, 99)


class Writers(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.files = ExitStack()
        self.journal = journal = self.files.enter_context(open_journal("", "off"))
        self.plays = {
            "alone": view(journal),
            "seed 0": view(journal, run="swarm"),
            "seed 1": view(journal, run="swarm", seed=1),
            "fresh": view(journal, run="fresh", fresh=True),
        }
        self.persons = {}
        self.ever = set()
        self.read = []

    def all(self):
        return sorted(self.journal.read(Tables.everything), key=lambda entry: entry.created)

    def pick(self, choice):
        entries = self.journal.entries()
        return entries[choice % len(entries)].id

    def decided(self, changed):
        self.persons |= {entry.id: entry.content for entry in changed.entries}

    @rule(text=words, status=statuses)
    def a_person_adds(self, text, status):
        entry = self.journal.put(Entry(text=text, game="maze", status=status))
        self.persons[entry.id] = entry.content

    @precondition(lambda self: self.journal.entries())
    @rule(
        choice=choices,
        changes=st.fixed_dictionaries({"text": words})
        | st.fixed_dictionaries({"status": statuses})
        | st.just({"game": ""}),
    )
    def a_person_edits(self, choice, changes):
        self.decided(self.journal.edit([self.pick(choice)], **changes))

    @precondition(lambda self: self.journal.entries())
    @rule(choice=choices)
    def a_person_removes(self, choice):
        self.decided(self.journal.remove([self.pick(choice)]))

    @precondition(lambda self: self.all())
    @rule(choice=choices)
    def a_person_undoes(self, choice):
        revisions = self.journal.read(Tables.revisions, "quiet = 0")
        with suppress(UserError):  # It has been overtaken.
            self.settled(self.journal.undo(revisions[choice % len(revisions)].change))

    @rule()
    def a_person_tidies(self):
        proposals = tidying.propose(self.journal.entries())
        self.settled(self.journal.change(tidying.accept, proposals))

    def settled(self, changed):
        """An entry may have gone back to being an agent's."""
        for entry in changed.entries:
            self.persons.pop(entry.id, None)
            if entry.decided:
                self.persons[entry.id] = entry.content

    @rule(player=players, text=words, status=statuses, shared=st.booleans())
    def the_planner_writes(self, player, text, status, shared):
        write(self.plays[player], text, status=status, shared=shared)

    @rule(player=players, key=st.sampled_from("ab"), held=st.integers(1, 3), status=statuses)
    def the_explorer_writes(self, player, key, held, status):
        write(self.plays[player], f"{key} held {held}.", "explorer", key=key, status=status)

    @precondition(lambda self: self.read)
    @rule(
        player=players,
        choice=choices,
        text=words,
        deed=st.sampled_from(["revise", "remove", "dispute"]),
    )
    def the_planner_acts_on_what_it_once_read(self, player, choice, text, deed):
        play, entry = self.plays[player], self.read[choice % len(self.read)]
        if deed == "revise":
            play.revise(entry, text, author="planner", step=2, status="verified")
        elif deed == "remove":
            play.remove(entry, author="planner", step=2)
        else:
            play.testify(entry, holds=False, author="planner", step=2)

    @invariant()
    def a_persons_word_stands(self):
        entries = self.all()
        self.read += [entry for entry in entries if not entry.removed and entry not in self.read]
        self.ever |= {(entry.id, entry.text) for entry in entries if not entry.removed}
        now = {entry.id: entry.content for entry in entries}
        assert len(now) == len(entries)
        assert {id_: now[id_] for id_ in self.persons} == self.persons
        assert all(entry.id in self.persons for entry in entries if entry.author == "user")

    def teardown(self):
        with self.files:
            for id_, text in sorted(self.ever):
                history = self.journal.history(id_)
                change = next(one.change for one in history if one.entry.text == text)
                self.journal.restore(id_, change)
                assert self.journal.get(id_).text == text


TestWriters = Writers.TestCase
TestWriters.settings = settings(
    derandomize=True, max_examples=30, stateful_step_count=30, database=None, deadline=None
)


def test_one_undo_after_another_walks_back(journal):
    id_ = write(view(journal), "First.").id
    journal.edit([id_], text="Second.")
    journal.edit([id_], text="Third.")
    journal.remove([id_])
    seen = []
    with suppress(UserError):
        while True:
            journal.undo(journal.read(last_change))
            seen.append((journal.get(id_).text, journal.get(id_).author))
    assert seen == [("Third.", "user"), ("Second.", "user"), ("First.", "planner")]


def test_an_undo_leaves_later_changes_and_happens_once(journal):
    id_ = write(view(journal), "First.").id
    reworded = journal.edit([id_], text="Second.").number
    journal.edit([id_], status="refuted")
    undo = journal.undo(reworded).number
    entry = journal.get(id_)
    assert (entry.text, entry.status, entry.author) == ("First.", "refuted", "user")
    assert journal.undo(reworded).number is None
    journal.undo(undo)
    assert journal.get(id_).text == "Second."


def test_a_stale_write_is_refused(journal):
    check_stale_writes(journal, journal)


def test_an_agent_cannot_redo_what_a_person_undid(journal):
    play = view(journal)
    entry = write(play, "Good.")
    play.remove(entry, author="planner", step=2)
    journal.undo(journal.history(entry.id)[-1].change)
    play.remove(entry, author="planner", step=3)
    assert texts(journal.entries()) == ["Good."]


def test_a_change_that_is_interrupted_leaves_nothing(journal):
    def interrupted(tables):
        tables.save("added", [Entry(text="Half.")])
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        journal.change(interrupted)
    assert journal.entries() == []
