"""A model's earlier thoughts reach its next prompt, and that prompt extends the last one."""

import json
from importlib.util import find_spec
from itertools import count
from pathlib import Path

import pytest
from jinja2.sandbox import ImmutableSandboxedEnvironment

from agents.compaction import compact
from arcloom.arena.types import Action
from arcloom.models.providers import Providers
from tests.support.model import Answer, Raw, _response, _response_events, act, completion, texts
from tests.support.playing import in_a_node
from tests.support.providers.bare import GO, TOOLS, owned_by, talk
from tests.support.providers.talking import table


def template(name):
    """Read from the package's folder, since importing it needs torch."""
    if not (trl := find_spec("trl")):
        pytest.skip("Qwen's templates come from trl: uv pip install --no-deps trl")
    source = (Path(trl.origin).parent / "chat_templates" / f"{name}.jinja").read_text()
    return ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True).from_string(source)


def prompt(form, request):
    """As servers do, it parses arguments. Qwen3 has no eyes, so it is sent only text."""
    messages = json.loads(json.dumps(request["messages"]))
    for call in (call for message in messages for call in message.get("tool_calls", ())):
        call["function"]["arguments"] = json.loads(call["function"]["arguments"])
    return form.render(messages=messages, tools=request["tools"], add_generation_prompt=True)


def thinker():
    """It paces, but for one reply in which it only talks."""
    numbers = count(1)

    def script(request):
        number = next(numbers)
        calls = [] if number == 4 else act(Action(3 + number % 2)).calls
        return Answer(None if calls else "Hm.", calls, {"reasoning_content": f"Thought {number}."})

    return script


@pytest.mark.parametrize("server", ["vllm", "sglang"])
@pytest.mark.parametrize("name", ["qwen3", "qwen3_5_think", "qwen3_6", "qwen3_8"])
def test_the_tenth_prompt_holds_nine_thoughts_and_extends_the_ninth(tmp_path, name, server):
    form, pictures = template(name), 0 if name == "qwen3" else 60
    with table(tmp_path, thinker(), owned_by(server), max_pictures=pictures) as game:
        game.turn(9)
    ninth, tenth = (prompt(form, request) for request in game.requests[8:])
    assert [n for n in range(1, 11) if f"Thought {n}." in tenth] == list(range(1, 10))
    assert tenth.startswith(ninth)
    assert tenth.count("<|image_pad|>") == (9 if pictures else 0)
    assert "Step 8." in tenth


def sglangs_prompt(request):
    """It leaves out the tools that `tool_choice` rules out."""
    choice, tools = request.get("tool_choice"), request.get("tools", [])
    if isinstance(choice, dict):
        tools = [tool for tool in tools if tool["function"]["name"] == choice["function"]["name"]]
    return json.dumps([] if choice == "none" else tools) + "\n".join(texts(request))


def test_on_sglang_a_compaction_and_a_forced_call_extend_the_prompt_before(tmp_path):
    pace = thinker()

    def script(request):
        return Answer("I paced.") if len(game.requests) == 8 else pace(request)

    with table(tmp_path, script, owned_by("sglang")) as game:
        game.turn(5)
        in_a_node(game.context, lambda: game.chat.propose(force=True))
        state = {"step": 5, "seen": 5, "briefing": [], "pictures": []}
        in_a_node(game.context, lambda: compact(game.chat, state, "full"))
        assert "I paced." in game.chat.plain[1].text
    before, forced, compaction = map(sglangs_prompt, game.requests[-3:])
    assert forced.startswith(before)
    assert compaction.startswith(forced)


@pytest.mark.parametrize("keeps", [True, False])
def test_only_the_reasoning_that_the_server_keeps_counts_toward_the_window(tmp_path, keeps):
    thought = " ".join(map(str, range(1_000, 2_200)))

    def script(request):
        earlier = sum("reasoning" in message for message in request["messages"])
        sent = 200 + earlier * (40 + 2_000 * keeps)
        whole = completion(Answer(calls=GO.calls, extra={"reasoning": thought}), sent)
        whole["usage"] |= {"completion_tokens": 2_020, "total_tokens": sent + 2_020}
        return Raw(whole)

    with talk(tmp_path, script, max_pictures=0) as game:
        game.turn(7)
        expected = game.chat.tokens(TOOLS)
        game.turn()
        assert expected == pytest.approx(game.calls[-1].input_tokens, abs=600)


def test_responses_is_asked_to_keep_and_to_show_reasoning(tmp_path):
    given = {"model": "openai:gpt-5.5", "arguments": {"reasoning_effort": "low"}}
    with talk(tmp_path, lambda request: GO, api="responses", **given) as game:
        game.turn(3)
    last = game.requests[-1]
    assert last["reasoning"] == {"context": "all_turns", "summary": "auto", "effort": "low"}
    assert json.dumps(last).count("sealed-") == 2


def test_claude_is_asked_to_show_that_it_thinks(monkeypatch):
    pytest.importorskip("langchain_anthropic")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "none")
    chat = Providers(effort="high").connect("anthropic:claude-fable-5-1")
    assert chat._get_request_payload("Hello.")["thinking"]["display"] == "summarized"


def test_a_silent_thought_is_no_outage(tmp_path):
    begun, *rest = _response_events(_response(GO, 100))
    given = {"api": "responses", "model_timeout": 0.4, "model_patience": 0}
    with talk(tmp_path, lambda request: Raw([begun, 1.0, *rest]), **given) as game:
        game.turn()
        assert (game.played, len(game.requests)) == (["left"], 1)
