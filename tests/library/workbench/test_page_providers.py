"""Each provider's reasoning in the page, in Chromium."""

import pytest
from playwright.sync_api import expect

import arcloom
from arcloom.control.seat_client import Seat
from arcloom.log.facts import SEAT_WAITING
from tests.library.models.test_hosted import each_provider, hosted
from tests.library.workbench.looking import press_to_reach
from tests.library.workbench.plays import live, pacing
from tests.support.model import Answer, model_server
from tests.support.playing import log_of, wait_until
from tests.support.providers.anthropic import THOUGHT

pytestmark = pytest.mark.slow

# As vLLM and Ollama send it, as llama.cpp does, and as OpenRouter does.
FIELDS = [
    {"reasoning": "One."},
    {"reasoning_content": "Two."},
    {"reasoning": "Three.", "reasoning_details": [{"type": "reasoning.text", "text": "Three."}]},
]


@each_provider
def test_a_hosted_models_reasoning_shows_after_it_takes_over_from_a_person(kind, visit):
    with hosted(kind, pacing) as name, live(model=name, pace=0.1) as run, log_of("live") as log:
        seat = Seat(run, run.one_play())
        wait_until(lambda: log.last() > 0)
        seat.sit()
        wait_until(lambda: log.fact(SEAT_WAITING))
        seat.press({"action": "ACTION1"})
        step = log.last() + 1
        seat.leave()
        wait_until(lambda: log.last() >= step)

    page = visit(f"/runs/live/keys-0?step={step}")
    expect(page.locator(".summary h2")).to_contain_text("by the planner")
    expect(page.locator(".block.thought p").first).to_have_text(THOUGHT)


def test_an_open_servers_reasoning_shows_whatever_its_field(visit):
    fields = iter(FIELDS)
    with model_server(lambda asked: Answer(None, pacing(asked).calls, next(fields))) as model:
        arcloom.play("keys", name="open", max_actions=2 * len(FIELDS), **model.settings)

    page = visit("/runs/open/keys-0")
    for turn, thought in enumerate(("One.", "Two.", "Three."), 1):
        expect(page.locator(".block.thought p")).to_have_text(thought)
        press_to_reach(page, "t", min(2 * turn + 1, 2 * len(FIELDS)))
