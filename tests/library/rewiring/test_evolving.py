import itertools

import pytest

from arcloom import starter
from arcloom.rewiring.edits import Insert, Remove
from tests.support.model import steps_of
from tests.support.solutions import SOLUTIONS

LEVELS = SOLUTIONS["keys"]
QUESTION = "Does the key match the door?"
ADD = {"action": "add", "name": "Key check!", "question": QUESTION}


@pytest.fixture(autouse=True)
def short_stalls(monkeypatch):
    monkeypatch.setattr(starter.load("graph.nodes.supervise"), "STALL_ACTIONS", 6)


def supervisor(*reviews):
    """Each review is a list of changes. Prompt nodes get an answer in words."""
    waiting = list(reviews)

    def script(messages):
        if not messages[0].startswith("You supervise"):
            return "They differ."
        return "Changes", {"changes": waiting.pop(0) if waiting else []}

    return script


def winning():
    levels = iter(LEVELS)
    return lambda _: ("act", {"steps": steps_of(next(levels))})


def pacing(right_from=None):
    """Left and right for ever, with a prediction that is wrong until the step `right_from`."""
    count = itertools.count()

    def script(_):
        step = next(count)
        expect = "change" if right_from is not None and step >= right_from else "noop"
        return "act", {"steps": [{"action": f"ACTION{3 + step % 2}", "expect": expect}]}

    return script


def remembered(game):
    return [(entry.text, entry.status) for entry in game.context.journal.entries("node")]


def test_a_node_that_sees_a_level_won_is_kept_for_the_next_run(table):
    game = table(graph="evolving", planner=winning(), others=supervisor([ADD]))
    game.act(3)
    assert ["key_check: They differ." in told for told in game.told] == [False, True, True]
    assert (game.graph.now.by, remembered(game)) == ("supervisor", [(QUESTION, "verified")])

    again = table(graph="evolving")
    again.act()
    assert "key_check: An answer." in again.told[0]


def test_the_last_level_counts_too(table):
    game = table(graph="evolving", planner=winning(), others=supervisor([], [ADD]))
    game.act(3)
    assert game.loop.turn().status == "won"
    assert remembered(game) == [(QUESTION, "verified")]


def test_a_node_that_does_not_help_goes_and_is_not_recalled(table):
    game = table(graph="evolving", planner=pacing(), others=supervisor([ADD]))
    game.act(7)
    assert "key_check" in game.graph.now.spec.nodes
    game.act(6)
    first, second = [asked for asked in game.asked if "stalled" in asked]
    assert "Step 1, ACTION3" in first
    assert f"did not help:\n- {QUESTION}" in second
    assert "key_check" not in game.graph.now.spec.nodes

    again = table(graph="evolving")
    again.act()
    assert again.asked == []


def test_a_node_stays_when_predictions_get_better(table):
    game = table(graph="evolving", planner=pacing(right_from=6), others=supervisor([ADD]))
    game.act(13)
    assert "key_check" in game.graph.now.spec.nodes
    assert remembered(game) == [(QUESTION, "verified")]


def test_it_rewrites_and_retires_its_own_nodes(table):
    rewrite = ADD | {"action": "rewrite", "question": "Better?"}
    retire = {"action": "retire", "name": "key_check"}
    game = table(
        graph="evolving", planner=pacing(6), others=supervisor([ADD], [rewrite], [ADD, retire])
    )
    game.act(13)
    assert game.graph.now.spec.nodes["key_check"].prompt == "Better?"
    game.act(6)
    assert "key_check" not in game.graph.now.spec.nodes


def test_it_adds_only_a_few_prompts_and_touches_nothing_else(table, node_file):
    changes = [
        {"action": "retire", "name": "delta"},
        {"action": "rewrite", "name": "users", "question": "Mine now?"},
        {"action": "add", "name": "code", "question": node_file("def f(state): pass")},
        *({"action": "add", "name": f"q{number}", "question": "Why?"} for number in range(5)),
    ]
    users = Insert(name="users", after="delta", prompt="Theirs?")
    game = table(users, graph="evolving", planner=winning(), others=supervisor(changes))
    game.act(2)
    first, now = game.graph.versions[0].spec.nodes, game.graph.now.spec.nodes
    assert {name: now[name] for name in first} == first
    assert {name: now[name].use for name in now.keys() - first} == {"code": "", "q0": "", "q1": ""}


def test_a_node_that_a_person_removed_gets_no_credit(table):
    game = table(graph="evolving", planner=pacing(6), others=supervisor([ADD]))
    game.act(7)
    game.send(Remove(name="key_check"))
    game.act(5)
    assert remembered(game) == []


def test_a_supervisor_that_fails_costs_only_its_review(table):
    class Refused(Exception):
        status_code = 403

    def failing(messages):
        raise Refused("No forced calls here.")

    game = table(graph="evolving", planner=winning(), others=failing)
    game.act(2)
    assert "without this review" in game.notices[-1]
