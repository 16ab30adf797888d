"""Anthropic, Gemini and Responses: the real client libraries, against servers with their rules."""

import json
import os
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

import pytest

from arcloom import edits, play, resume, rewire
from arcloom.arena.errors import UserError
from arcloom.arena.types import Action
from arcloom.log.events import Named, Notice, Restarted
from arcloom.log.transcript import current_conversation, read_message
from arcloom.models.providers import Providers
from tests.support.model import (
    Answer,
    Error,
    act,
    call,
    count_pictures,
    current_step,
    in_order,
    model_server,
    offers,
    texts,
)
from tests.support.playing import log_of
from tests.support.providers.anthropic import THOUGHT, Anthropic
from tests.support.providers.gemini import Gemini
from tests.support.providers.responses import Responses

MODELS = {
    Anthropic: ("anthropic:claude-fable-5-1", "langchain_anthropic"),
    Gemini: ("google:gemini-3.5-flash", "langchain_google_genai"),
    Responses: ("openai:gpt-5.5", "langchain_openai"),
}
each_provider = pytest.mark.parametrize("kind", MODELS)


@contextmanager
def hosted(kind, script):
    """The model's name. No request may break a rule."""
    name, package = MODELS[kind]
    pytest.importorskip(package)
    provider = kind()
    with (
        model_server(script, keep=False, dialect=provider) as server,
        patch.dict(os.environ, provider.environment(server.url)),
    ):
        yield name
    assert provider.broken == []


def every_role(request):
    """Paces to and fro as the planner, and gives each other role an answer of its form."""
    if offers(request, "Judgements"):
        return call("Judgements", pairs=[])
    if offers(request, "Changes"):
        return call("Changes", changes=[{"action": "add", "name": "goal", "question": "The goal?"}])
    if not offers(request, "act"):
        return Answer("Summary\nI was pacing.")
    if "GAME OVER: only" in texts(request)[-1]:
        return act(Action(0))
    return act(Action(3 + current_step(request) % 2))


@pytest.mark.slow
@each_provider
def test_pictures_compaction_and_slips_break_no_rule(kind):
    slips = in_order(
        call("name", names=json.dumps({"7": "player"})),
        Answer(
            finish={Anthropic: "refusal", Gemini: "MALFORMED_FUNCTION_CALL"}.get(kind, "length")
        ),
        call("act<|channel|>", steps=["ACTION3"]),
        then=every_role,
    )
    with hosted(kind, slips) as model:
        given = {"max_actions": 12, "max_pictures": 4, "context_window": 9_000, "sandbox": "off"}
        (game,) = play("keys", model=model, name="short", **given).games
    assert (game.actions, game.reason) == (12, "")
    assert game.cached_tokens > 0 < game.cost
    with log_of("short") as log:
        assert len(log.events(Restarted)) > 1
        assert log.latest(Named).event.name == "player"
        said = [read_message(e.event.message) for e in current_conversation(log, "planner")]
        assert THOUGHT in [message.reasoning for message in said]


@pytest.mark.slow
@each_provider
def test_200_turns_with_compactions_a_rewire_a_resume_classic_and_evolving(kind):
    pictures = []

    def script(request):
        pictures.append(count_pictures(request))
        return every_role(request)

    with hosted(kind, script) as model:
        play("keys", model=model, max_actions=62, sandbox="off", name="long")
        rewire("long", edits.SetPrompt(name="tools/think", text="Think."), wait=0)
        resume("long", max_actions=64)
        rewire("long", edits.SetPreset(name="classic"), wait=0)
        resume("long", max_actions=67, context_window=16_000)
        rewire("long", edits.SetPreset(name="evolving"), wait=0)
        (game,) = resume("long", max_actions=200).games
    assert (game.status, game.actions) == ("out_of_actions", 200)
    assert {"planner", "narrator", "comparer", "supervisor", "goal"} <= game.roles.keys()
    assert max(pictures) == 60
    assert pictures[pictures.index(60) + 1] == 16  # The 61st, with the oldest 45 gone.
    with log_of("long") as log:
        restarts = [e.event for e in log.events(Restarted) if e.event.role == "planner"]
        assert len(restarts) > 2
        assert all(e.event.text.startswith("Graph version") for e in log.events(Notice))
    if kind is Anthropic:
        planner = game.roles["planner"]
        assert planner.cached_tokens > 0.85 * planner.input_tokens


@pytest.mark.slow
def test_one_conversation_passes_from_each_provider_to_the_next():
    with ExitStack() as stack:
        first, *others = [stack.enter_context(hosted(kind, every_role)) for kind in MODELS]
        play("keys", model=first, max_actions=2, sandbox="off", name="passed")
        for turn, model in enumerate([*others, others[0], first], 2):
            rewire("passed", edits.SetModel(model=model), wait=0)
            (game,) = resume("passed", max_actions=2 * turn).games
    assert (game.actions, game.model_calls) == (10, 10)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "key"), [(Anthropic, "ANTHROPIC"), (Gemini, "GOOGLE")])
def test_a_missing_key_or_model_is_named_as_the_cause(kind, key):
    with hosted(kind, lambda request: Error(404, "model: no such")) as model:
        (game,) = play("keys", model=model, sandbox="off").games
        del os.environ[f"{key}_API_KEY"]
        with pytest.raises(UserError, match=f"{key}_API_KEY"):
            Providers().connect(model)
    assert "404: model: no such. Check the model's name." in game.reason
    assert "OPENAI" not in game.reason
