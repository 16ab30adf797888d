"""What a play reads, and what its writes do."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from arcloom import resume, sweep
from arcloom.journal.entries import Entry
from arcloom.journal.events import JOURNAL_READ, JournalFrozen
from arcloom.journal.stores import open_journal
from arcloom.journal.tables import Tables
from arcloom.log.game_log import GameLog
from tests.library.journal.views import (
    check_independent_seeds,
    check_seeds_of_real_runs,
    texts,
    view,
    write,
)
from tests.support.swarms import graph_with


@pytest.fixture
def log(tmp_path):
    with GameLog(tmp_path / "log.db") as opened:
        yield opened


def test_a_game_reads_its_own_entries_and_the_shared_ones(journal):
    for game in ("maze", "maze2", "ma.ze", "shared"):
        write(view(journal, game), f"about {game}")
    write(view(journal, "other"), "a lesson", shared=True)
    assert texts(view(journal, "maze-v1").entries()) == ["about maze", "a lesson"]
    assert texts(journal.entries("MAZE-1234abcd", search="ABOUT")) == ["about maze"]


def test_a_name_with_a_hyphen_is_kept_and_reaches_its_game(journal):
    assert journal.put(Entry(text="Mine.", game="My-Game")).game == "my-game"
    assert texts(view(journal, "my-game-v1").entries()) == ["Mine."]
    assert view(journal, "my-other-v1").entries() == []


def test_one_sentence_from_many_plays_at_once_is_one_entry(tmp_path):
    def play(seed):
        with open_journal(str(tmp_path / "journal.db")) as journal:
            write(view(journal, seed=seed), "Red  kills" if seed % 2 else "red kills.", step=seed)

    with ThreadPoolExecutor(6) as threads:
        list(threads.map(play, range(24)))
    with open_journal(str(tmp_path / "journal.db")) as journal:
        (entry,) = journal.entries()
        assert entry.supports == 24
        assert sorted(one.step for one in journal.evidence(entry)) == list(range(24))


def test_status_follows_the_evidence(journal):
    def said(seed, status, step=5):
        entry = write(view(journal, seed=seed), "Red kills.", status=status, step=step)
        return entry.status, entry.disputed

    assert said(0, "verified", step=0) == ("assumed", False)
    assert said(1, "verified") == ("verified", False)
    assert said(2, "refuted") == ("verified", True)
    assert said(1, "refuted") == ("refuted", True)


def test_new_words_get_none_of_the_old_evidence(journal):
    for seed in range(3):
        old = write(view(journal, seed=seed), "Red kills.", status="verified")
    new = view(journal).revise(old, "Red heals.", author="planner", step=9, status="assumed")
    assert (new.id, new.supports, new.status) == (old.id, 1, "assumed")


@pytest.mark.parametrize("changes", [{"text": "Mine."}, {"status": "refuted"}, {"game": ""}, None])
def test_what_a_person_did_to_an_entry_stands(journal, changes):
    id_ = write(view(journal), "Held once.", "explorer", key="rule").id
    (left,) = (journal.edit([id_], **changes) if changes else journal.remove([id_])).entries
    write(view(journal, run="later"), "Held twice.", "explorer", key="rule", status="verified")
    (entry,) = journal.read(Tables.everything)
    assert (entry.content, entry.supports) == (left.content, 2)


def test_seeds_are_independent_and_a_later_run_remembers_all(journal, log):
    check_independent_seeds(journal, log)


def test_each_seed_keeps_its_words_for_a_named_lesson_and_a_later_run_gets_the_newest(journal):
    first, second = view(journal), view(journal, seed=1)
    for play, text in ((first, "One."), (second, "Two."), (first, "Three.")):
        write(play, text, key="best")
    seen = [texts(play.entries()) for play in (first, second, view(journal, run="later"))]
    assert seen == [["Three."], ["Two."], ["Three."]]


def test_a_fork_reads_only_what_its_source_could(journal, log):
    found = journal.mark(["maze"])
    write(view(journal, found=found, log=log), "The source's.")
    write(view(journal, seed=1, found=found), "Another seed's.")
    write(view(journal, "cave", found=found), "Its seed's.", shared=True)
    log.add(JournalFrozen(time=time.time()))
    write(view(journal, "cave", found=found), "Too late.", shared=True)
    fork = view(journal, run="fork", seed=5, found=found, log=log)
    journal.put(Entry(text="To the fork."))
    assert texts(fork.entries()) == ["The source's.", "Its seed's.", "To the fork."]


def test_sealed_plays_read_the_same_whenever_they_start_and_change_nothing(journal, log):
    old = write(view(journal, run="earlier"), "Old.")
    journal.store.put(("mine",), "count", {"n": 0})
    found = journal.mark(["maze"], sealed=True)
    arm = view(journal, found=found, log=log)
    write(arm, "The arm's.", shared=True)
    arm.store.put(("mine",), "count", {"n": arm.store.get(("mine",), "count").value["n"] + 1})
    assert journal.mark(["maze"], sealed=True) == found
    assert journal.store.get(("mine",), "count").value == {"n": 0}
    journal.remove([old.id])
    assert view(journal, run="added later", found=found).entries() == [old]
    resumed = view(journal, found=found, log=log)
    assert texts(resumed.entries()) == ["Old.", "The arm's."]
    assert resumed.store.get(("mine",), "count").value == {"n": 1}


def test_the_fingerprint_is_of_what_these_games_can_read(journal, log):
    write(view(journal, "cave", run="earlier"), "Elsewhere.")
    assert journal.mark(["maze-v1"]).fingerprint == ""
    entry = write(view(journal, run="earlier"), "Here.")
    before = journal.mark(["maze-v1"]).fingerprint
    change = journal.edit([entry.id], text="Changed.").number
    assert journal.mark(["maze-v1"]).fingerprint not in ("", before)
    journal.undo(change)
    assert journal.mark(["maze-v1"]).fingerprint == before
    play = view(journal, log=log)
    write(play, "Here.")
    assert not log.fact(JOURNAL_READ)
    play.best(1)
    assert log.fact(JOURNAL_READ)


def test_a_star_shares_and_an_id_is_found_but_not_a_part_of_one(journal):
    entry = journal.put(Entry(id="00bad000", text="For all.", game=" * "))
    assert view(journal).best(5, "[00BAD000]") == journal.entries("*", "00bad000") == [entry]
    assert journal.entries(search="bad") == []


def test_fresh_seeds_each_have_their_own(journal, log):
    write(view(journal, run="earlier"), "Old.")
    write(view(journal, seed=1, fresh=True), "The other's.", key="rule")
    fresh = view(journal, fresh=True, log=log)
    write(fresh, "Mine.", key="rule")
    fresh.remove(write(fresh, "Old."), author="planner", step=2)
    for play in (fresh, view(journal, fresh=True, log=log)):
        assert (texts(play.entries()), play.count_earlier()) == (["Mine."], 0)
    assert texts(view(journal, run="later").entries()) == ["Old.", "The other's."]


def test_a_fresh_play_hears_a_person_on_its_own_entries(journal):
    fresh = view(journal, fresh=True)
    kept, gone = write(fresh, "Kept."), write(fresh, "Gone.")
    journal.edit([kept.id], text="Mended.")
    journal.remove([gone.id])
    journal.put(Entry(text="Unseen.", game="maze"))
    assert texts(fresh.entries()) == texts(fresh.best(5)) == ["Mended."]


def test_a_fork_sees_the_journal_as_it_was_and_its_own_writes(journal, log):
    source = view(journal, log=log)
    edited, removed, rewritten = (write(source, text) for text in ("One.", "Two.", "Three."))
    journal.edit([edited.id], text="One, mended.")
    log.add(JournalFrozen(time=time.time()))
    revision, _ = source.news(None)
    journal.edit([edited.id], text="Later.")
    journal.remove([removed.id])
    write(view(journal, run="sibling"), "Three.")
    write(view(journal, run="sibling"), "The sibling's.", status="verified")

    fork = view(journal, run="fork", log=log)
    assert [(e.text, e.supports) for e in fork.entries()] == [
        ("One, mended.", 1),
        ("Two.", 1),
        ("Three.", 1),
    ]
    assert fork.news(revision)[1] == []
    assert write(fork, "the sibling's").status == "assumed"
    fork.revise(rewritten, "Four.", author="planner", step=3, status="assumed")
    resumed = view(journal, run="fork", log=log)
    assert texts(resumed.entries()) == ["One, mended.", "Two.", "the sibling's", "Four."]
    assert texts(journal.entries()) == ["Later.", "Three.", "The sibling's.", "Four."]


def test_entries_pass_only_between_equal_disguises(journal):
    for disguise in ("", "mirrored", "turned"):
        play = view(journal, disguise=disguise)
        write(play, f"Rule {disguise}", key="rule")
        write(play, f"Lesson {disguise}", shared=True)
    assert texts(view(journal).entries()) == ["Rule", "Lesson"]
    turned = view(journal, run="later", disguise="turned")
    assert texts(turned.entries()) == texts(turned.best(9)) == ["Rule turned", "Lesson turned"]
    assert len(turned.get(entry.id for entry in journal.entries())) == 2


def test_a_play_that_only_reads_keeps_its_lessons_to_itself(journal, log):
    old = write(view(journal, run="earlier"), "Old.")
    before = journal.read(Tables.head), journal.evidence(old)
    play = view(journal, mode="read", log=log)
    write(play, "New.")
    play.testify(old, holds=False, author="planner", step=2)
    assert [(e.text, e.status) for e in play.entries()] == [
        ("Old.", "refuted"),
        ("New.", "assumed"),
    ]
    play.remove(old, author="planner", step=3)
    assert texts(view(journal, mode="read", log=log).entries()) == ["New."]
    assert (journal.read(Tables.head), journal.evidence(old)) == before


def test_a_journal_that_is_off_is_never_opened(tmp_path):
    with open_journal(str(tmp_path / "none" / "journal.db"), "off") as journal:
        play = view(journal, mode="off")
        write(play, "Mine.")
        assert texts(play.entries()) == ["Mine."]
        journal.put(Entry(text="Gone when it closes."))
    assert not (tmp_path / "none").exists()
    with open_journal(str(tmp_path / "none" / "journal.db"), "off") as journal:
        assert journal.entries() == []


def test_a_nodes_store_and_the_journal_leave_each_other_alone(journal):
    journal.store.put(("journal", "shared"), "mine", {"any": "thing"})
    write(view(journal), "A lesson.", shared=True)
    assert texts(journal.entries()) == ["A lesson."]
    assert [item.key for item in journal.store.search(())] == ["mine"]


def test_the_work_of_a_turn_does_not_grow_with_the_journal(journal):
    """Counted in instructions of SQLite's machine, which no load can sway."""

    def work(entries):
        games = ("maze", None, "other")
        made = [Entry(text=f"{entries} {n}", game=games[n % 3]) for n in range(entries)]
        journal.change(Tables.save, "added", made)
        play, ticks = view(journal, run=str(entries)), []
        journal.store.conn.set_progress_handler(lambda: ticks.append(1), 10)
        revision, _ = play.news(None)
        play.shortlist(10, 10)
        play.best(10, claimed=True)
        play.get([write(play, f"New at {entries}.").id])
        play.news(revision)
        journal.store.conn.set_progress_handler(None, 0)
        return len(ticks)

    assert work(90) * 1.2 > work(1_500)


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_seeds_of_real_runs_are_independent(home, workers):
    with open_journal(str(home / "journal.db")) as journal:
        check_seeds_of_real_runs(journal, workers)


def test_a_sweeps_arms_write_nothing_to_the_journal_or_the_nodes_store(home):
    graph = graph_with(
        "runtime.store.put(('mine',), runtime.context.run, {}); "
        "assert len(runtime.store.search(('mine',))) == 1; "
        "runtime.context.journal.write('Mine.', author='me', step=0)"
    )
    found = sweep(arms={"a": {}, "b": {}}, games=["keys"], graph=graph, max_actions=2, workers=1)
    assert [resume(arm.run).games[0].status for arm in found.arms] == ["out_of_actions"] * 2
    with open_journal(str(home / "journal.db")) as journal:
        assert journal.entries() == journal.store.search(()) == []
