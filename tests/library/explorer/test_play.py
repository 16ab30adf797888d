import pytest
from langgraph.runtime import Runtime

from arcloom.arena.errors import OutcomeUnknown
from arcloom.arena.types import Action, GameState
from arcloom.explorer import play
from arcloom.log.events import Dispositions, Hinted
from arcloom.log.inbox import HINT
from arcloom.runtime.gate import Move
from arcloom.runtime.signals import Halt, Refusal
from graph.nodes.explore import explore as explore_node
from tests.support.playing import game_context, use_tool
from tests.support.solutions import SOLUTIONS
from tools.explore import explore
from tools.route import route


def explore_to_the_end(context):
    with pytest.raises(Halt) as halt:
        while True:
            play.explore(context, 100)
    return halt.value.status


def actions_of(context):
    return [record.action for record in context.log.records(1)]


def walk(context, actions):
    context.gate.play([Move(action) for action in actions], by="planner", allow_noops=True)


@pytest.mark.parametrize("game", ["keys", "tile", "trek"])
def test_it_wins_each_bundled_game(tmp_path, game):
    with game_context(tmp_path, game) as context:
        assert explore_to_the_end(context) == "won"
        assert context.history.latest.step.observation.state is GameState.WIN


def test_a_forecast_step_carries_a_claim_that_is_graded_and_mostly_holds(tmp_path):
    with game_context(tmp_path, "trek") as context:
        explore_to_the_end(context)
        records = context.log.records(1)
        claimed = [record for record in records if record.expect]
        assert len(claimed) > len(records) / 4
        assert sum(bool(record.miss) for record in claimed) < len(claimed) / 4


def test_the_log_holds_reasons_and_the_journal_evidence(tmp_path):
    with game_context(tmp_path, "keys") as context:
        explore_to_the_end(context)
        records = context.log.records(1)
        assert all(record.by == "explorer" and record.why for record in records)
        entry = next(e for e in context.journal.entries() if " moves the " in e.text)
        assert (entry.author, entry.status) == ("explorer", "verified")
        assert records[entry.step - 1].action.id in (1, 2, 3, 4)


def test_a_brain_rebuilt_from_the_log_plays_on_as_the_first_would_have(tmp_path):
    with game_context(tmp_path, "tile") as context:
        while len(context.history) < 40:
            play.explore(context, 7)
        assert play.Player(context).brain.choose() == context.part(play.Player).brain.choose()


def test_lost_replies_never_lead_to_a_refused_action(tmp_path):
    with game_context(tmp_path, "trek", max_actions=150) as context:
        session, sent = context.gate._session, []
        send = session.send

        def lossy(action, reasoning=""):
            sent.append(action)
            seen = send(action, reasoning)
            if len(sent) % 7 == 0 and seen.state is GameState.NOT_FINISHED:
                raise OutcomeUnknown("lost")
            return seen

        session.send = lossy
        assert explore_to_the_end(context) in ("won", "out_of_actions")
        assert any(not record.known for record in context.log.records())


def test_bars_come_from_hints_and_barring_everything_stops_the_game(tmp_path):
    with game_context(tmp_path, "keys") as context:
        for name in ("ACTION1", "ACTION2", "ACTION3", "ACTION4"):
            context.log.add(Hinted(bar=name))
        with pytest.raises(Halt, match="Every action is barred"):
            play.explore(context, 5)
        context.log.add(Hinted(unbar="ACTION3"))
        play.explore(context, 5)
        assert {action.id for action in actions_of(context)} <= {0, 3}


def test_a_vetoed_action_is_barred_on_that_board_and_the_game_is_won_another_way(tmp_path):
    with game_context(tmp_path, "keys") as context:
        first, refused = context.history.latest.key, []

        def veto(moves):
            if context.history.latest.key == first and moves[0].action == Action(1):
                refused.append(moves[0])
                raise Refusal("Not up from here.")

        context.gate.vetoes.append(veto)
        assert explore_to_the_end(context) == "won"
        assert len(refused) == 1 and actions_of(context)[0] != Action(1)
        assert Action(1) in actions_of(context)


@pytest.mark.parametrize("game", ["keys", "tile"])
def test_a_veto_of_everything_stops_the_game_with_its_reason(tmp_path, game):
    def veto(moves):
        raise Refusal("Never.")

    with game_context(tmp_path, game) as context:
        context.gate.vetoes.append(veto)
        with pytest.raises(Halt, match="Never"):
            play.explore(context, 5)
        assert not actions_of(context)


def test_a_closed_gate_is_no_veto(tmp_path):
    with game_context(tmp_path, "keys") as context:
        with context.gate.closed("Not now."), pytest.raises(Refusal, match="Not now"):
            play.explore(context, 5)
        assert play.explore(context, 5) == 5


@pytest.mark.parametrize("adapt", [False, True])
def test_the_log_shows_the_dispositions_which_move_only_if_allowed(tmp_path, adapt):
    with game_context(tmp_path, "tile", curiosity=1.25, adapt=adapt) as context:
        for _ in range(15):
            play.explore(context, 3)
        first, *later = [logged.event for logged in context.log.events(Dispositions)]
        assert first == Dispositions(step=0, trust=1, alertness=1, curiosity=1.25)
        assert bool(later) == adapt


def test_the_explore_tool_is_bounded_and_reports_what_it_learnt(tmp_path):
    with game_context(tmp_path, "keys") as context:
        reply = use_tool(context, explore, n=6).text
        assert len(actions_of(context)) == 6
        assert reply.startswith("Played 6 of 6.") and " moves the " in reply


def test_route_returns_to_an_earlier_board(tmp_path):
    with game_context(tmp_path, "keys") as context:
        walk(context, SOLUTIONS["keys"][0][:2])
        wanted = context.history.percept(1).board[:56]
        assert "Played 1 of 1" in use_tool(context, route, step=1).text
        assert (context.history.latest.board[:56] == wanted).all()
        assert use_tool(context, route, step=1).text.startswith("Already at")


def test_route_reaches_a_cell_through_steps_never_taken(tmp_path):
    with game_context(tmp_path, "keys") as context:
        walk(context, [Action(4)])
        (mover,) = [move.thing for move in context.history.latest.moves]
        x, y = mover.point[0], mover.point[1] - 16
        assert "ACTION1 ×2" in use_tool(context, route, x=x, y=y, go=False).text
        assert len(actions_of(context)) == 1
        use_tool(context, route, x=x, y=y)
        assert context.history.latest.thing_at(x, y).id == mover.id


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "either x and y, or step"),
        ({"x": 1, "step": 0}, "either x and y, or step"),
        ({"step": 9}, "steps are 0 to 0"),
        ({"x": 0, "y": 0}, "No way to 0,0 is known"),
    ],
)
def test_route_refuses_at_no_cost(tmp_path, arguments, message):
    with game_context(tmp_path, "keys") as context:
        with pytest.raises(Refusal, match=message):
            use_tool(context, route, **arguments)
        assert not actions_of(context)


def test_a_letter_in_the_inbox_ends_the_nodes_burst(tmp_path):
    with game_context(tmp_path, "keys") as context:
        context.log.inbox.post(HINT, Hinted(text="Go left.").model_dump())
        explore_node({"step": 0}, Runtime(context=context))
        assert len(actions_of(context)) == 1
