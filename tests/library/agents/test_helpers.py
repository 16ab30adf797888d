from agents.modeller import modeller
from agents.reviewer import MAX_REPLIES, reviewer
from arcloom import play
from arcloom.arena.types import Action
from arcloom.log.events import ModelCall
from arcloom.rewiring.presets import outlined
from arcloom.runtime.gate import Move
from arcloom.runtime.tools import default_tools, offered
from tests.support.model import Answer, Error, call, in_order, model_server, offers, texts
from tests.support.playing import game_context, log_of
from tests.support.worlds import KEYS, TURNS_LEFT
from tools.python import python
from tools.world_model import world_model

TO_THE_ROTATOR = [Move(Action(number)) for number in (3, 3, 1, 1)]


def test_the_modeller_repairs_the_model_and_is_not_taken_at_its_word(tmp_path):
    script = in_order(
        Answer("It is fine as it is."),
        call("world_model", code=KEYS),
        Answer("The rotator turns clockwise."),
    )
    with model_server(script) as model, game_context(tmp_path, model_url=model.url) as context:
        context.gate.play(TO_THE_ROTATOR, "planner")
        world_model(context, TURNS_LEFT)
        report = modeller(context, "Which way does it turn?")
        assert "def render" in texts(model.requests[0])[-1]
        assert "does not pass yet" in texts(model.requests[1])[-1]
        assert report.startswith("The rotator turns clockwise.\n\nThe checker: Passes")
        assert "Route to WIN, 3 actions" in report
        assert [entry.author for entry in context.journal.entries("world_model")] == ["modeller"]
        assert "The level is won" in world_model(context, go=True).text


def test_a_modeller_that_gives_up_is_reported_as_failing(tmp_path):
    with (
        model_server(lambda request: Answer("All done.")) as model,
        game_context(tmp_path, model_url=model.url) as context,
    ):
        assert "There is no world.py" in modeller(context, "Model it.")
        assert len(model.requests) == 2


def test_a_helper_can_compute_but_neither_act_nor_touch_the_planners_variables(tmp_path):
    script = in_order(
        call("python", code="mine = len(history); print(mine); act(4)"),
        call("world_model", code=KEYS, go=True),
        call("act", steps=["ACTION4"]),
        Answer("Go right."),
    )
    with model_server(script) as model, game_context(tmp_path, model_url=model.url) as context:
        python(context, "mine = 'untouched'")
        modeller(context, "Try things.")
        answers = [texts(request)[-1] for request in model.requests[1:]]
        assert answers[0].startswith("1\n")
        assert all("You cannot act" in answer for answer in answers[:2])
        assert not offers(model.requests[0], "act")
        assert len(context.history) == 1
        assert python(context, "act(3); mine").text == "untouched"


def test_the_reviewer_starts_afresh_each_time_and_must_come_to_an_end(tmp_path):
    def script(request):
        return call("search", words="left") if offers(request, "search") else Answer("Try up.")

    with model_server(script) as model, game_context(tmp_path, model_url=model.url) as context:
        context.gate.play(TO_THE_ROTATOR, "planner")
        assert reviewer(context, "What is the purple thing?") == "Try up."
        assert len(model.requests) == MAX_REPLIES
        assert "4 ACTION1" in texts(model.requests[0])[1]
        reviewer(context, "And now?")
        assert "purple thing" not in str(texts(model.requests[MAX_REPLIES]))


def test_a_helper_reports_before_it_fills_the_window(tmp_path):
    def script(request):
        return call("python", code="'x' * 9000") if offers(request, "python") else Answer("Full.")

    with (
        model_server(script) as model,
        game_context(tmp_path, model_url=model.url, context_window=8_000) as context,
    ):
        assert reviewer(context, "Read on.") == "Full."
        assert max(logged.event.input_tokens for logged in context.log.events(ModelCall)) < 8_000


def test_a_helper_has_its_own_model_and_its_failure_is_not_the_games():
    planner = in_order(*[call("reviewer", request="Why?")] * 2, call("act", steps=["ACTION3"]))
    helper = in_order(Answer("Try left."), Error(404, "No such model."))

    def script(request):
        return (helper if request["model"] == "small" else planner)(request)

    spec = outlined("planner").model_copy(update={"models": {"reviewer": "openai:small"}})
    with model_server(script) as model:
        play("keys", graph=spec, max_actions=1, name="r", **model.settings)
    assert texts(model.requests[2])[-1] == "Try left."
    assert "The reviewer's model openai:small failed" in texts(model.requests[4])[-1]
    with log_of("r") as log:
        assert log.last() == 1
        calls = {(logged.event.role, logged.event.model) for logged in log.events(ModelCall)}
    assert calls == {("planner", "openai:scripted"), ("reviewer", "openai:small")}


def test_the_seat_is_offered_only_helpers_that_have_a_model(tmp_path):
    with game_context(tmp_path) as context:
        context.models = {"planner": "seat", "modeller": "openai:small"}
        tools = offered(default_tools().values(), context)
        assert "modeller" in tools
        assert "reviewer" not in tools
