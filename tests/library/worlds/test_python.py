import io

from PIL import Image

from arcloom.arena.types import Action
from arcloom.runtime.gate import Move
from arcloom.runtime.step_lines import step_lines
from arcloom.worlds.sandbox.kernel import Kernel
from tests.support.playing import game_context
from tools.name import name
from tools.python import python


def play(context, *numbers, by="planner"):
    return context.gate.play([Move(Action(number)) for number in numbers], by, allow_noops=True)


def test_it_works_as_a_notebook_does(run):
    assert run("total = 40") == ""
    assert run("print('so:'); total + 2") == "so:\n42"
    assert run("def halve(n):\n    return n / 0\nhalve(total)").splitlines() == [
        "<call 3> line 3: halve(total)",
        "<call 3> line 2: return n / 0",
        "ZeroDivisionError: division by zero",
    ]
    assert "SyntaxError" in run("total = (")
    assert run("import sys; sys.exit(3)") == ""
    assert "EOFError" in run("input()")
    assert run("from dataclasses import dataclass\n@dataclass\nclass A: n: int\nA(total)") == (
        "A(n=40)"
    )
    assert run("path = 3; del path; path.__name__") == "path"
    assert "readout(name, function)" in run("help()")


def test_it_has_the_whole_history_with_the_ids_that_the_player_was_told(context, run):
    play(context, 3, 3, by="explorer")
    assert run("len(history), now.action, now.level") == "(3, 3, 1)"
    play(context, 1)
    assert run("now") == step_lines(context, 3, 4)[0]
    (move,) = context.history.latest.moves
    name(context, {move.thing.id: "me"})
    assert run(f"thing('me').x, thing({move.thing.id}).y") == f"({move.thing.x}, {move.thing.y})"
    assert (
        run("board[:] = 0; (now.board == now.frames[-1]).all(), now.board.any()") == "(True, True)"
    )


def test_pictures_come_back(context):
    reply = python(context, "show(board); show(board[8:16, 8:16] == 4, 8, 8)")
    assert [Image.open(io.BytesIO(png)).format for png in reply.pictures] == ["PNG", "PNG"]
    reply = python(context, "for _ in range(9): show(board)")
    assert len(reply.pictures) == 4
    assert "4 pictures at most" in reply.text
    assert "2D array" in python(context, "show(now.frames)").text


def test_act_goes_through_the_gate_and_repeats_no_step_lines(context, run):
    said = run("act([3, ('ACTION3', 'change'), {'action': 1}], 'cell 0,0=4', because='look')")
    assert said == "Played 3."
    assert [(r.action.id, r.expect, r.why) for r in context.log.records(1)] == [
        (3, "", "look"),
        (3, "change", "look"),
        (1, "cell 0,0=4", "look"),
    ]
    assert run("old = board; act(np.int64(2)); len(diff(old, board)) > 0") == "True"


def test_a_refused_batch_costs_nothing(context, run):
    assert "ACTION6 is not available" in run("act([3, (12, 40)])")
    assert "is not a claim" in run("act(3, 'it moves')")
    assert "'left' is not an action" in run("act([3, 'left'])")
    assert "Did a search find no way?" in run("act(None)")
    assert "one argument" in run("act(12, 40)")
    assert "200 actions at most" in run("import itertools; act(itertools.repeat(3))")
    assert len(context.history) == 1


def test_a_loop_does_not_play_on_past_a_surprise(context, run):
    said = run("for action in [3, 3, 1, 1, 4, 4, 1, 4, 4]: act(action)")
    assert "The level is won" in said
    assert "The last act() stopped" in said
    assert len(context.history) == 8
    said = run("done = act([(4, 'noop'), 4]); act(3, anyway=True); done.played, bool(done)")
    assert "expected `noop`" in said
    assert said.endswith("(1, False)")
    assert len(context.history) == 10


def test_a_runaway_loop_spends_one_batch_at_most(tmp_path):
    with game_context(tmp_path, "tile") as context:
        code = "while True: act(0 if now.died else (0, 0), allow_noops=True, anyway=True)"
        assert "200 actions at most" in python(context, code).text
        assert len(context.history) == 201


def test_required_predictions_bind_python_too(tmp_path):
    with game_context(tmp_path, require_predictions=True) as context:
        assert "requires an `expect`" in python(context, "act(3)").text
        assert python(context, "act(3, 'change')").text == "Played 1."


def test_readouts_follow_each_step_whichever_tool_played_it(context, run):
    run("readout('x', lambda step: find(step.board, 12)[0][0]); act(3)")
    run("readout('bad', lambda step: 1 / 0); readout('quiet', lambda step: None)")
    play(context, 3, 1)
    run("readout('x')")
    play(context, 1)
    assert [record.remark for record in context.log.records(1)] == [
        "x: 20",
        "x: 12; bad: removed, after ZeroDivisionError: division by zero",
        "x: 12",
        "",
    ]


def test_the_planner_writes_in_the_journal_and_a_helper_does_not(context, run):
    said = run("act(3); observe('ACTION3 moves left.', 'verified')")
    (entry,) = context.journal.entries()
    assert said == f"Kept as {entry.id}."
    assert (entry.text, entry.status, entry.step) == ("ACTION3 moves left.", "verified", 1)
    assert run("observe('So.', 'certain'); observe('x' * 9999); observe('')").count("Not kept") == 3
    with context.part(Kernel).lent_to("reviewer"):
        assert "Only the player" in run("observe('Mine.')")
    assert "10 observations at most" in run("for n in range(11): observe(n)")
    assert len(context.journal.entries()) == 11


def test_a_readout_cannot_act(context, run):
    run("readout('sly', lambda step: act(4))")
    assert len(play(context, 3, 3).played) == 1
    assert "asked to act out of turn" in context.log.records(1)[0].remark
    assert len(context.history) == 2


def test_files_outlast_the_kernel_and_variables_do_not(tmp_path):
    with game_context(tmp_path) as context:
        python(context, "open('mine.py', 'w').write('def size(): return len(history)'); lost = 1")
    with game_context(tmp_path) as context:
        assert python(context, "import mine; mine.size()").text == "1"
        assert "NameError" in python(context, "lost").text
