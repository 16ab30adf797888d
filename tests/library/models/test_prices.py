"""A cap holds, and a price is never silently zero."""

import pytest
from langchain_core.messages import AIMessage

from arcloom.arena.errors import UserError
from arcloom.arena.types import Action
from arcloom.models.prices import Tokens, check_price, cost_of
from arcloom.models.providers import Providers
from arcloom.runtime.model_options import ModelOptions
from arcloom.runtime.signals import Halt
from tests.support.model import Raw, act, completion
from tests.support.providers.talking import table

LOCAL = "http://127.0.0.1:1/v1"
USED = Tokens(sent=10_000, output=1_000)


def cost(name, url=None, used=USED, **prices):
    chat = Providers(openai_key="sk-test", openai_url=url).connect(name)
    return cost_of(name, chat, ModelOptions(**prices), used)


def reporting(usage, **more):
    return lambda request: Raw(completion(act(Action(3)), 0) | {"usage": usage} | more)


@pytest.mark.parametrize(
    "name", ["deepseek-r1:14b", "gpt-oss-20b", "openai/gpt-oss-20b", "gemma-3"]
)
def test_an_open_model_on_ones_own_server_has_no_price(name):
    assert cost(f"openai:{name}", LOCAL) is None


def test_a_routers_names_have_its_prices():
    assert cost("openai:qwen/qwen3-32b", "https://openrouter.ai/api/v1") > 0


def test_half_a_price_list_is_completed_from_the_published_one_or_refused():
    output_alone = cost("openai:gpt-4o", used=Tokens(0, 1_000))
    assert cost("openai:gpt-4o", price_input=100) == pytest.approx(1 + output_alone)
    assert output_alone > 0
    chat = Providers(openai_url=LOCAL).connect("openai:mine")
    with pytest.raises(UserError, match="ARCLOOM_PRICE_OUTPUT"):
        check_price("openai:mine", chat, ModelOptions(price_input=1), None)


def test_cache_writes_and_service_tiers_are_priced(tmp_path):
    name, plain = "openai:gpt-6-sol", Tokens(10_000, 0)
    written = cost(name, used=Tokens(10_000, 0, written=10_000))
    assert written == pytest.approx(1.25 * cost(name, used=plain))
    details = {"cached_tokens": 4_000, "cache_write_tokens": 5_000}
    usage = {"prompt_tokens": 10_000, "completion_tokens": 10, "prompt_tokens_details": details}
    with table(tmp_path, reporting(usage, service_tier="flex"), model=name) as game:
        game.turn()
        (call,) = game.calls
    assert (call.cached_tokens, call.cache_write_tokens) == (4_000, 5_000)
    assert call.cost == pytest.approx(cost(name, used=Tokens(10_000, 10, 4_000, 5_000)) / 2)


def test_a_tiers_cached_tokens_are_found_under_langchains_name_for_them(tmp_path, monkeypatch):
    usage = {"input_tokens": 90, "output_tokens": 10, "total_tokens": 100}
    usage["input_token_details"] = {"priority_cache_read": 60, "priority": 30}
    reply = AIMessage("Yes.", usage_metadata=usage)
    with table(tmp_path, None) as game:
        conversation = game.chat
        monkeypatch.setattr(conversation.partner, "invoke", lambda request, config: reply)
        conversation.ask()
        assert game.calls[0].cached_tokens == 60


def test_what_a_router_says_that_it_charged_is_the_cost(tmp_path):
    with table(
        tmp_path, reporting({"prompt_tokens": 9, "completion_tokens": 9, "cost": 0.25})
    ) as game:
        game.turn()
        assert game.calls[0].cost == 0.25


@pytest.mark.parametrize(
    "usage", [None, {"total_tokens": 2_000}, {"prompt_tokens": 0, "completion_tokens": 0}]
)
def test_a_cap_holds_when_the_server_reports_no_usage(tmp_path, usage):
    with table(tmp_path, reporting(usage), price_input=500, price_output=500) as game:
        game.context.budget.max_cost = 3
        with pytest.raises(Halt, match="spent its"):
            game.turn(6)
        assert all(call.estimated and call.cost > 0 for call in game.calls)
        assert sum("estimates" in notice for notice in game.notices) == 1
