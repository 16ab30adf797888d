"""The planner through the whole graph, against a scripted server."""

import itertools
import json
import os

import pytest

from arcloom import play
from arcloom.arena.types import Action
from arcloom.log.events import Notice, Restarted
from arcloom.models import request as requesting
from tests.support.model import (
    Answer,
    Error,
    act,
    call,
    count_pictures,
    current_step,
    following,
    in_order,
    messages,
    model_server,
    offers,
    texts,
)
from tests.support.playing import arcloom, log_of, solution

SOLUTION = solution("keys")
LEFT, RIGHT = Action(3), Action(4)


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(requesting, "FIRST_WAIT", 0.01)
    monkeypatch.setattr(requesting, "POLL_SECONDS", 0.01)


def played(script, game="keys", **settings):
    with model_server(script) as model:
        (result,) = play(game, **model.settings | settings).games
    return result, model.requests


def pacing(request):
    """Walks to and fro for ever, and writes a summary when asked for one."""
    if not offers(request, "act"):
        return Answer("Summary\nI was pacing.\n\n## Notes\nThe corridor is safe.")
    if "GAME OVER: only" in texts(request)[-1]:
        return act(Action(0))
    return act((LEFT, RIGHT)[current_step(request) % 2])


def test_each_turn_is_one_call_with_the_lines_the_status_and_a_picture():
    result, requests = played(following(SOLUTION, batch=2), max_actions=6)
    assert (result.status, result.model_calls) == ("out_of_actions", 3)
    assert [count_pictures(request) for request in requests] == [1, 2, 3]
    played_, *lines = texts(requests[1])[-1].splitlines()
    assert (played_, requests[1]["messages"][3]["role"]) == ("Played 2 of 2.", "tool")
    assert lines[0].startswith("1 ACTION3: ")
    assert lines[1].startswith("2 ACTION3: ")
    assert "Level 1 of 3, 2 actions spent on it, 4 left in all. Available: ACTION1" in lines[-1]


@pytest.mark.parametrize("api", ["chat", "responses"])
def test_the_conversation_only_grows(api):
    result, requests = played(following(SOLUTION, batch=9), openai_api=api)
    assert (result.status, result.score) == ("won", 100)
    assert 0 < result.cached_tokens < result.input_tokens
    for earlier, later in itertools.pairwise(requests):
        assert messages(later)[: len(messages(earlier))] == messages(earlier)
        assert later["tools"] == earlier["tools"]


def test_responses_get_their_sealed_reasoning_back():
    _, requests = played(
        following(SOLUTION, 1), openai_api="responses", effort="low", max_actions=2
    )
    assert (requests[1]["store"], requests[1]["reasoning"]["effort"]) == (False, "low")
    assert requests[1]["include"] == ["reasoning.encrypted_content"]
    assert "sealed-" in json.dumps(requests[1]["input"])


@pytest.mark.parametrize("field", ["reasoning", "reasoning_content"])
def test_an_open_model_gets_its_reasoning_back(field):
    thoughtful = Answer(calls=act(LEFT).calls, extra={field: "Left looks open."})
    _, requests = played(in_order(thoughtful, act(LEFT)), max_actions=2)
    assert messages(requests[1])[2][field] == "Left looks open."


@pytest.mark.parametrize(
    ("slip", "correction"),
    [
        (Answer("I will play ACTION1."), "called no tool"),
        (Answer(), "called no tool"),
        (Answer("Hmm, " * 99, finish="length"), "ran out of room"),
        (Answer(calls=[("act", '{"steps": [{"action": ')]), "not a valid JSON object"),
        (Answer(calls=[("act", "[1, 2]")]), "not a valid JSON object"),
        (call("ACTION1"), "no tool `ACTION1`"),
        (call("act"), "steps: Field required"),
        (call("act", steps=[{"action": "UP"}]), "'UP' is not an action"),
        (call("act", steps=[{"action": "ACTION1", "times": 3}]), "steps.0.times"),
        (act(Action(6, 64, 0)), "not available"),
        (act(Action(0)), "wipe all progress"),
        (call("act", steps=[{"action": "ACTION1", "expect": "up"}]), "not a claim"),
    ],
)
def test_a_slip_gets_a_correction_and_costs_no_action(slip, correction):
    result, requests = played(in_order(slip, then=following(SOLUTION)), max_actions=7)
    assert (result.levels_completed, result.actions) == (1, 7)
    assert correction in texts(requests[1])[-1]
    for message in messages(requests[1]):
        for made in message.get("tool_calls", ()):
            assert isinstance(json.loads(made["function"]["arguments"]), dict)


def test_half_a_surrogate_pair_from_the_model_does_no_harm():
    broken = Answer("\ud83d", act(SOLUTION[0], because="\ud83d").calls)
    result, _ = played(in_order(broken, then=following(SOLUTION)), max_actions=7)
    assert (result.status, result.levels_completed) == ("out_of_actions", 1)


def test_of_several_calls_at_once_only_the_first_acts():
    calls = act(SOLUTION[0]).calls + act(RIGHT).calls + call("observe", observation="Walls.").calls
    result, requests = played(in_order(Answer(calls=calls), then=following(SOLUTION)))
    first, second, third = texts(requests[1])[-3:]
    assert first.startswith("Played 1 of 1.\n1 ACTION3: ")
    assert result.score == 100
    assert second.startswith("Nothing was played")
    assert third.startswith("Kept as")


def test_a_call_left_in_the_text_is_played():
    written = json.dumps({"name": "act", "arguments": {"steps": ["ACTION3"]}})
    result, _ = played(in_order(Answer(f"<tool_call>{written}</tool_call>")), max_actions=1)
    assert (result.actions, result.model_calls) == (1, 1)


def test_endless_thinking_gets_a_reminder():
    thoughts = [call("think", thought="Hmm.")] * 13
    result, requests = played(in_order(*thoughts, then=following(SOLUTION)), max_actions=7)
    assert "12 times without playing" in texts(requests[12])[-1]
    assert result.levels_completed == 1


def test_a_model_that_never_calls_a_tool_fails_the_game_with_the_cause():
    result, _ = played(lambda request: Answer("Up!"))
    assert (result.status, result.actions) == ("failed", 0)
    assert "no usable tool call" in result.reason


def test_a_text_only_model_gets_the_board_as_text():
    def blind(request):
        if count_pictures(request):
            return Error(500, "image input is not supported - hint: provide the mmproj")
        return following(SOLUTION, batch=2)(request)

    result, requests = played(blind, max_actions=6, model_patience=0)
    assert result.actions == 6
    first, *later = [request for request in requests if not count_pictures(request)]
    assert later == requests[-2:]
    assert all("the board as text" in texts(request)[-1] for request in later)
    assert "the board as text" not in str(texts(first))  # A new level's map says it all.


def test_a_limit_on_pictures_is_learnt_and_the_newest_is_kept():
    def one_picture(request):
        if count_pictures(request) > 1:
            return Error(400, "At most 1 image(s) may be provided in one request.")
        return following(SOLUTION, batch=2)(request)

    result, requests = played(one_picture, max_actions=8, model_patience=0)
    assert (result.actions, [count_pictures(request) for request in requests[-2:]]) == (8, [1, 1])
    assert count_pictures(messages(requests[-1])[-1]) == 1


def test_an_outage_is_waited_out():
    outage = [Error(500, "down"), Error(429, "slow down"), Error(503, "starting")]
    result, _ = played(in_order(*outage, then=following(SOLUTION)), name="outage")
    with log_of("outage") as log:
        assert sum("Trying again" in notice.event.text for notice in log.events(Notice)) == 3
    assert result.score == 100


def test_a_silent_server_times_out():
    with model_server(following(SOLUTION), latency=1) as model:
        (result,) = play(**model.settings, model_timeout=0.05, model_patience=0).games
    assert (result.status, result.actions) == ("failed", 0)


def test_a_wrong_key_fails_at_once_and_is_stored_nowhere(home):
    key = "sk-secret-1234567890"
    refusal = Error(401, f"Incorrect API key provided: {key}")
    result, requests = played(in_order(act(LEFT), refusal), openai_api_key=key)
    assert (result.status, result.actions, len(requests)) == ("failed", 1, 2)
    assert "Check the API key" in result.reason
    assert key not in json.dumps(requests)
    assert not any(key.encode() in path.read_bytes() for path in home.rglob("*") if path.is_file())


@pytest.mark.parametrize("trouble", [{"model_patience": 0}, {"max_tokens": 1}])
def test_the_explorer_can_play_on_when_the_model_cannot(trouble):
    script = in_order(act(LEFT), then=lambda request: Error(500, "down"))
    result, _ = played(script, fallback="explorer", max_actions=20, name="on", **trouble)
    with log_of("on") as log:
        assert [record.by for record in log.records(1, 3)] == ["planner", "explorer"]
    assert (result.status, result.actions) == ("out_of_actions", 20)


def test_spending_is_counted_in_dollars_and_capped():
    prices = {"price_input": 1_000, "price_cached": 0, "price_output": 0}
    result, _ = played(pacing, max_cost=3, **prices)
    assert result.status == "out_of_budget"
    assert result.cost == pytest.approx((result.input_tokens - result.cached_tokens) / 1_000)
    assert result.roles["planner"].cost == result.cost >= 3


def test_a_known_model_has_its_published_price():
    result, _ = played(pacing, model="openai:gpt-4o", max_actions=1)
    assert 0 < result.cost < 0.1


def test_time_runs_out_cleanly():
    assert played(pacing, max_time=0.3)[0].status == "out_of_time"


def test_a_long_game_is_compacted_into_a_summary_and_notes():
    result, requests = played(pacing, context_window=16_000, max_actions=30, name="long")
    assert result.actions == 30
    asked = [n for n, request in enumerate(requests) if request.get("tool_choice") == "none"]
    assert 1 <= len(asked) <= 4
    after = texts(requests[asked[0] + 1])
    assert len(after) == 3
    assert "I was pacing." in after[1]
    assert "Your notes:\nThe corridor is safe." in after[1]


@pytest.mark.parametrize(
    "details", [{"code": "context_length_exceeded"}, {"type": "exceed_context_size_error"}]
)
def test_an_overflow_compacts_and_goes_on(details):
    def small(request):
        return Error(400, "Too much.", details) if len(messages(request)) > 30 else pacing(request)

    result, requests = played(small, max_actions=14, name="overflow")
    assert (result.status, result.reason, result.actions) == ("out_of_actions", "", 14)
    assert "I was pacing." in texts(requests[-1])[1]


def test_a_won_level_and_a_won_game_ask_for_reflection():
    def reflective(request):
        if "You have won the game" in texts(request)[-1]:
            return call("observe", observation="Match shapes first.", shared=True)
        return following(SOLUTION)(request)

    _, requests = played(reflective)
    assert "Level 1 is won" in texts(requests[1])[-1]
    assert count_pictures(messages(requests[1])[-1]) == 2
    _, later = played(following(solution("tile")), "tile")
    assert "Match shapes first." in texts(later[0])[1]
    _, fresh = played(following(solution("tile")), "tile", fresh=True)
    assert "Match shapes first." not in json.dumps(fresh)


def test_a_planner_that_wrote_as_it_won_is_not_asked_again():
    calls = act(*SOLUTION[:7]).calls + call("observe", observation="Turn the key.").calls
    _, requests = played(in_order(Answer(calls=calls), then=following(SOLUTION)), max_actions=8)
    assert "Level 2 of 3" in texts(requests[1])[-2]
    assert "Level 1 is won" not in str(texts(requests[1]))


def test_a_journal_edit_arrives_as_a_new_message():
    def editing(request):
        if current_step(request) == 0:
            arcloom("journal", "add", "Mind the door.", "--game", "keys", env=dict(os.environ))
        return pacing(request)

    _, requests = played(editing, max_actions=3)
    told = ["Mind the door." in text for text in texts(requests[2])]
    assert (told.index(True), sum(told)) == (len(texts(requests[1])) - 1, 1)


def test_hints_reach_the_prompt_and_the_record(tmp_path, home):
    (tmp_path / "hints.txt").write_bytes(b"\xef\xbb\xbfGo left.\r\nThen {{ up }}.\r\n")
    _, requests = played(pacing, hints_file="hints.txt", max_actions=1, name="hinted")
    assert texts(requests[0])[0].endswith("Go left.\nThen {{ up }}.")
    record = json.loads((home / "runs/hinted/run.json").read_text())
    assert record["settings"]["hints"] == "Go left.\nThen {{ up }}."


def test_the_history_is_searchable():
    script = in_order(
        call("think", thought="The violet mark may rotate."),
        act(LEFT, RIGHT, because="measure the stride"),
        call("search", words="VIOLET rotate"),
        call("search", words="stride action4"),
        act(LEFT),
    )
    _, requests = played(script, max_actions=3)
    assert texts(requests[3])[-1] == "At 0, planner: The violet mark may rotate."
    assert texts(requests[4])[-1].startswith("2 ACTION4: ")


def test_a_tool_that_raises_is_reported_and_the_game_goes_on():
    def brittle(count: int):
        return 1 / count

    script = in_order(call("brittle", count=0), act(LEFT))
    result, requests = played(script, tools=[brittle], max_actions=1)
    assert "ZeroDivisionError" in texts(requests[1])[-1]
    assert result.actions == 1


def test_in_classic_a_model_narrates_and_compares():
    def roles(request):
        if offers(request, "Judgements"):
            pair = {"first": 8, "second": 3, "match": False, "difference": "Turn it."}
            return call("Judgements", pairs=[pair])
        if not request.get("tools"):
            return Answer(f"I saw {count_pictures(request)} pictures.")
        return following(SOLUTION, batch=1)(request)

    models = {"narrator": "openai:small"}
    result, requests = played(roles, graph="classic", max_actions=2, role_models=models)
    assert "Comparer: #8 and #3 differ. Turn it." in texts(requests[-1])[1]
    assert "Narrator: I saw 2 pictures." in texts(requests[-1])[-1]
    assert set(result.roles) == {"planner", "narrator", "comparer"}
    assert [request["model"] for request in requests if "tools" not in request] == ["small"]


def test_in_tiered_the_planner_gets_the_levels_that_resist():
    _, requests = played(pacing, graph="tiered", explorer_actions=3, max_actions=5, name="two")
    with log_of("two") as log:
        assert [record.by for record in log.records(1)] == ["explorer"] * 3 + ["planner"] * 2
        assert len(log.events(Restarted)) == 1
    assert "\n3 ACTION" in texts(requests[0])[1]


def test_the_batch_that_ends_the_game_gets_its_lines():
    _, requests = played(following(SOLUTION))
    assert f"{len(SOLUTION)} {SOLUTION[-1].name}: " in texts(requests[-1])[-1]
