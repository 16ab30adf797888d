"""What the page says of commands, answers and presses, in Chromium."""

import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

import arcloom
from arcloom.control import rewiring
from arcloom.log.events import Answered
from arcloom.rewiring.edits import Insert, edited
from tests.library.workbench.looking import at_step, button, toast
from tests.library.workbench.plays import live
from tests.support.model import Answer, Error, model_server
from tests.support.playing import log_of, wait_until

pytestmark = pytest.mark.slow

GAME = "/runs/live/keys-0"
TWICE = """
from langgraph.types import interrupt


def ask(state):
    interrupt("First?")
    interrupt("Second?")
"""


def waiting(page):
    return page.locator(".toast.waiting")


def test_a_runs_commands_pass_over_its_stopped_game(visit):
    with live(["keys", "tile"], graph="explorer", pace=0.3, workers=2) as run:
        rewiring.pause(run, "stop", "tile")
        page = visit("/runs/live")
        expect(page.locator("tr .tag.stopped")).to_have_count(1)
        button(page, "Pause").click()
        toast(page, "Pause (keys-0): done.")
        button(page, "Stop").click()
        button(page.get_by_role("dialog"), "Stop").click()
        toast(page, "Stop (keys-0): done.")
        expect(page.locator("tr .tag.stopped")).to_have_count(2)
    with log_of("live", "tile") as log:
        more = log.last() + 1

    tile = arcloom.resume("live", max_actions=more, pace=0, workers=1).games[1]
    assert (tile.status, tile.actions) == ("out_of_actions", more)


def test_an_answer_goes_to_its_own_question_or_says_what_became_of_it(visit):
    Path("twice.py").write_text(TWICE)
    graph = edited("explorer", Insert(name="ask", after="start", node="twice.py:ask"))
    with live(graph=graph) as run, log_of("live") as log:
        page = visit("/runs/live")
        box, bar = page.get_by_label("Answer"), page.locator(".question")
        expect(bar).to_contain_text("In keys-0, the node ask asks: First?")
        rewiring.pause(run)
        box.fill("one")
        button(page, "Answer").click()
        expect(waiting(page)).to_contain_text("Answer “one” (keys-0): waiting. The game is paused")
        expect(box).to_be_focused()
        page.keyboard.type("up\n")
        toast(page, "has an answer already")
        expect(box).to_have_value("up")
        button(waiting(page), "Cancel").click()
        toast(page, "Answer “one” (keys-0): cancelled.")
        rewiring.pause(run, "continue")

        page.reload()
        box.fill("late")
        arcloom.answer(run, "from another tab")
        expect(bar).to_contain_text("Second?")
        box.press("Enter")
        toast(page, "no longer open")
        box.fill("two")
        box.press("Enter")
        toast(page, "Answer “two” (keys-0): done.")
        assert [one.event.value for one in log.events(Answered)] == ["from another tab", "two"]

        rewiring.pause(run, "stop")
        expect(bar).to_contain_text("No question is open")
        expect(box).to_be_focused()
        page.keyboard.press("Escape")
        expect(bar).to_be_hidden()


def test_a_press_is_seen_to_wait_for_a_model_that_is_down_and_can_be_cancelled(visit):
    is_up = threading.Event()

    def script(request):
        return Answer("Fine.") if is_up.is_set() else Error(429, "Down.")

    graph = edited("planner", Insert(name="hunch", after="delta", prompt="What now?"))
    with (
        model_server(script) as model,
        live(
            **model.settings | {"model": "seat"},
            graph=graph,
            role_models={"hunch": "openai:scripted"},
            require_predictions=True,
        ),
        log_of("live") as log,
    ):
        page = visit(GAME)
        button(page, "Play it yourself").click()
        expect(page.locator(".seat")).to_contain_text("You are playing")
        page.keyboard.press("ArrowUp")
        expect(waiting(page)).to_contain_text("ACTION1: waiting.")
        expect(waiting(page)).to_contain_text("Trying again")
        button(waiting(page), "Cancel").click()
        toast(page, "It was cancelled.")
        is_up.set()

        page.keyboard.press("ArrowLeft")
        toast(page, "Nothing was played. This run requires a “Prediction” with every action.")
        page.get_by_label("Prediction").fill("change")
        button(page, "← A3").click()
        at_step(page, 1)
        expect(waiting(page)).to_have_count(0)
        assert [record.action.id for record in wait_until(lambda: log.records(1))] == [3]
