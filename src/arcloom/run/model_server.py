"""Looks whether a competition's own model server is there, so that its games can wait for it."""

from collections.abc import Callable, Iterable

import httpx

from arcloom.settings import Settings

SECONDS = 2.0
# Any other answer means that a server is up, even one with no list of models.
LOADING = (502, 503)


def outage_check(settings: Settings, models: Iterable[str]) -> Callable[[], bool]:
    """It never finds one outside a timed competition, or where the user has set the patience."""
    is_timed = settings.competition and settings.max_time and settings.model_patience is None
    is_own = settings.openai_base_url and any(m.lower().startswith("openai:") for m in models)

    def is_down() -> bool:
        try:
            reply = httpx.get(f"{settings.openai_base_url}/models", timeout=SECONDS)
        except httpx.HTTPError as error:
            return not isinstance(error, httpx.ReadTimeout)  # A busy server is slow.
        return reply.status_code in LOADING

    return is_down if is_timed and is_own else lambda: False
