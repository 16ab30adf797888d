import pytest
from langgraph.config import get_config
from langgraph.graph import END, START, StateGraph

import arcloom
from arcloom import Done, Refusal, ScriptedModel, State, edited, edits, nodes, play

UP = [{"name": "act", "args": {"steps": ["ACTION1"]}}]


def test_a_node_reads_and_changes_the_proposal(planner_with, model, told, steps):
    found = []

    def steer(state):
        found.append((state["proposal"][0]["args"], bool(state["briefing"])))
        return {"proposal": UP}

    result = play(graph=planner_with(after=[steer]), model=model, max_actions=2)
    assert found[0] == ({"steps": ["ACTION4"]}, True)
    assert steps(result) == ["ACTION1 planner"] * 2
    assert 'In place of your call, the graph ran: act {"steps": ["ACTION1"]}' in told.text


def by_emptying(state):
    return (
        {"proposal": [], "briefing": ["Not right."]}
        if "4" in str(state["proposal"][0]["args"])
        else None
    )


def by_refusing(state):
    if by_emptying(state):
        raise Refusal("Not right.")


@pytest.mark.parametrize("critic", [by_emptying, by_refusing])
def test_a_batch_that_is_sent_back_costs_no_action(critic, planner_with, model, told, steps):
    assert steps(play(graph=planner_with(after=[critic]), model=model, max_actions=1)) == [
        "ACTION3 planner"
    ]
    assert told[1][-1] == "This call was sent back, and not run.\nNot right."


def test_a_prompt_node_is_shown_the_batch_and_the_planner_hears_its_answer(told):
    def script(messages):
        told.append(messages)
        return "Risky." if messages[-1].endswith("Wise?") else ("act", {"steps": ["ACTION3"]})

    graph = edited("planner", edits.Insert(name="judge", after="plan", prompt="Wise?"))
    play(graph=graph, model=ScriptedModel(script=script), max_actions=2)
    assert 'act {"steps": ["ACTION3"]}' in told[1][-1]
    assert "judge: Risky." in told[2][-1]


def test_in_critic_a_second_model_sends_a_batch_back_once_a_turn(told, steps):
    def script(messages):
        if "REJECT" in messages[0]:
            return "**Reject**: a wall is there."
        told.append(messages)
        return "act", {"steps": ["ACTION3" if "a wall" in messages[-1] else "ACTION2"]}

    result = play(graph="critic", model=ScriptedModel(script=script), max_actions=2, strict=True)
    assert steps(result) == ["ACTION3 planner"] * 2
    assert {role: usage.model_calls for role, usage in result.games[0].roles.items()} == {
        "planner": 4,
        "critic": 2,
    }


def test_a_critic_that_routes_can_be_disabled_or_removed(model, steps):
    for edit in (edits.Disable(name="critic"), edits.Remove(name="critic")):
        result = play(graph=edited("critic", edit), model=model, max_actions=1, strict=True)
        assert (len(steps(result)), list(result.games[0].roles)) == (1, ["planner"])


def test_in_vote_the_majority_is_played(steps):
    def script(messages):
        outvoted = get_config()["metadata"]["langgraph_node"] == "plan"
        return "act", {"steps": [{"action": "ACTION2" if outvoted else "ACTION3"}]}

    result = play(graph="vote", model=ScriptedModel(script=script), max_actions=2, strict=True)
    assert steps(result) == ["ACTION3 planner"] * 2
    assert {role: usage.model_calls for role, usage in result.games[0].roles.items()} == {
        "planner": 2,
        "second": 2,
        "third": 2,
    }


def never_left(moves, context):
    if any(move.action.id == 3 for move in moves):
        raise Refusal("Left is barred.")


@pytest.mark.parametrize(
    "call",
    [
        ("act", {"steps": ["ACTION4", "ACTION3"]}),
        ("python", {"code": "act([3])"}),
        ("route", {"step": 0}),
    ],
    ids=lambda call: call[0],
)
def test_a_veto_holds_against_every_tool(call, told, steps):
    right = ("act", {"steps": ["ACTION4"]})
    calls = [right, ("act", {"steps": ["ACTION3"]}), right, call, right]

    def only_right(moves, context):
        if len(context.history) > 3 and any(move.action.id != 4 for move in moves):
            raise Refusal("Only right.")

    model = ScriptedModel(script=lambda messages: told.append(messages) or calls.pop(0))
    result = play(model=model, vetoes=[only_right], max_actions=4, sandbox="unsafe")
    assert steps(result)[2:] == ["ACTION4 planner"] * 2
    assert "Only right." in told[-1][-1]


@pytest.mark.parametrize("graph", ["explorer", "planner"])
def test_the_explorer_plays_around_a_veto(graph, steps):
    model = ScriptedModel(script=lambda _: ("explore", {"n": 30}))
    played = steps(play(graph=graph, model=model, vetoes=[never_left], max_actions=30))
    assert (len(played), "ACTION3 explorer" in played) == (30, False)


def test_a_function_is_a_player_and_says_when_it_is_done(steps):
    def pacer(seen):
        return (
            Done("Enough.") if seen.percept.step.index >= 3 else [3, "action4", arcloom.Action(3)]
        )

    result = play(player=pacer)
    assert steps(result) == ["ACTION3 pacer", "ACTION4 pacer", "ACTION3 pacer"]
    assert (result.games[0].status, result.games[0].reason) == ("done", "Enough.")
    assert result.games[0].actions_by == {"pacer": 3}
    assert arcloom.resume(result.run).games[0].actions == 3


def test_a_player_gets_the_planners_briefing(model, told):
    texts = []

    def pacer(seen):
        texts.append(seen.text)
        return 3 + len(texts) % 2

    play(player=pacer, max_actions=4)
    play(model=model, max_actions=4, fresh=True)
    assert texts == [messages[-1].removeprefix("Played 1 of 1.\n") for messages in told]


def test_a_player_hears_why_it_was_refused(steps):
    result = play(player=lambda seen: 3 if "not available" in seen.text else 7, max_actions=1)
    assert steps(result) == ["ACTION3 player"]


def test_a_node_that_proposes_replaces_the_planner(steps):
    heard = []

    def mine(state):
        heard.append(state["briefing"])
        return {
            "proposal": [{"name": "act", "args": {"steps": [f"ACTION{3 + state['step'] % 2}"]}}]
        }

    result = play(graph=edited("planner", edits.Replace(name="plan", node=mine)), max_actions=6)
    assert steps(result)[:2] == ["ACTION3 plan", "ACTION4 plan"]
    assert heard[5][0] == "Played 1 of 1."
    assert len(heard[5]) <= len(heard[1]) + 2


def test_a_player_is_a_node_of_any_graph(steps):
    graph = StateGraph(State).add_sequence([nodes.delta, ("me", nodes.player(lambda seen: 3))])
    graph.add_edge(START, "delta").add_edge("me", END)
    assert steps(play(graph=graph, max_actions=1)) == ["ACTION3 me"]


def test_a_perceiver_extends_ours(model, told):
    class Counting(arcloom.Perceiver):
        def see(self, step):
            return super().see(step).with_lines(f"Mine saw step {step.index}.")

    play(model=model, perceiver=Counting, max_actions=2)
    assert "Mine saw step 1." in told.text


def test_a_perceiver_replaces_ours(model, told):
    class Plain:
        last = None

        def see(self, step):
            self.last = arcloom.Percept.plain(step, self.last).with_lines("Only this.")
            return self.last

    assert play(model=model, perceiver=Plain, max_actions=2).games[0].actions == 2
    assert "Only this." in told.text
