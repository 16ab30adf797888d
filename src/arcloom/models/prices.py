"""What a model call costs in dollars."""

import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from typing import TYPE_CHECKING

from arcloom.arena.errors import UserError
from arcloom.models.providers import model_id, own_url, provider_of
from arcloom.runtime.model_options import ModelOptions

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

MILLION = 1_000_000
# Behind an unknown URL, a closed model must be its maker's, and an open one may be the user's own.
_MAKERS = {r"(gpt-(?!oss)|o\d|chatgpt)": "openai", "claude-": "anthropic", "gemini-": "google"}
_ROUTED = r"(openai/(?!gpt-oss)|anthropic/|google/gemini|x-ai/)"


@dataclass(frozen=True, slots=True)
class Tokens:
    """`sent` includes those read from the cache and those written to it."""

    sent: int
    output: int
    cached: int = 0
    written: int = 0
    written_for_an_hour: int = 0
    tier: str | None = None


def check_price(
    name: str, chat: "BaseChatModel", options: ModelOptions, max_cost: float | None
) -> None:
    """Refuses a cap on dollars, or half a price list, where the rest of the price is unknown."""
    wanted = max_cost or _own_prices(options)
    if wanted and cost_of(name, chat, options, Tokens(1, 1)) is None:
        subject = "--max-cost needs the" if max_cost else "There is no published"
        raise UserError(
            f"{subject} price of {name}: set ARCLOOM_PRICE_INPUT and ARCLOOM_PRICE_OUTPUT in "
            f"dollars per million tokens{', or use --max-tokens' if max_cost else ''}."
        )


def cost_of(name: str, chat: "BaseChatModel", options: ModelOptions, used: Tokens) -> float | None:
    """At the user's prices, and the published ones for the rest; None if there are none."""
    full, output = options.price_input, options.price_output
    if full is not None and output is not None:
        read = full if options.price_cached is None else options.price_cached
        write = full if options.price_cache_write is None else options.price_cache_write
        paid = (used.sent - used.cached - used.written) * full + used.output * output
        return (paid + used.cached * read + used.written * write) / MILLION
    prefix, _, model = (part.strip() for part in name.lower().partition(":"))
    seller = provider_of(chat).prices or prefix
    if not (listed := _listed(seller, own_url(chat), model_id(chat) or model)):
        return None
    from genai_prices import Usage, calc_price
    from genai_prices.types import ModelPrice

    usage = Usage(
        input_tokens=used.sent,
        output_tokens=used.output,
        cache_read_tokens=used.cached,
        cache_write_tokens=used.written,
        cache_write_1h_tokens=used.written_for_an_hour,
    )
    tier = {"service_tier": used.tier} if used.tier else None
    published = calc_price(usage, listed[1], provider_id=listed[0], price_context=tier)
    if own := _own_prices(options):
        mixed = ModelPrice(**vars(published.model_price) | own)
        return float(mixed.calc_price(usage)["total_price"])
    return float(published.total_price)


def _own_prices(options: ModelOptions) -> dict[str, Decimal]:
    given = {
        "input_mtok": options.price_input,
        "cache_read_mtok": options.price_cached,
        "cache_write_mtok": options.price_cache_write,
        "output_mtok": options.price_output,
    }
    return {name: Decimal(str(price)) for name, price in given.items() if price is not None}


@cache
def _listed(seller: str, url: str, model: str) -> tuple[str, str] | None:
    """The provider and the model in the price list. Cached, since a miss reads all of that."""
    from genai_prices import Usage, calc_price

    model = model.removeprefix("models/")
    maker = next((id_ for start, id_ in _MAKERS.items() if re.match(start, model)), None)
    behind = "openrouter" if re.match(_ROUTED, model) else maker
    places = [{"provider_api_url": url} if url else {"provider_id": seller}]
    for place in [*places, *([{"provider_id": behind}] if behind else [])]:
        with suppress(LookupError):
            found = calc_price(Usage(input_tokens=1, output_tokens=1), model, **place)  # type: ignore[call-overload]
            if found.total_price:
                return found.provider.id, model
    return None
