"""The controls, the seat and the graph's edits, in Chromium."""

import re
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from arcloom.control import rewiring
from arcloom.control.seat_client import Seat
from arcloom.log.facts import SEAT_WAITING
from arcloom.rewiring.edits import Disable, Insert, SetEdge
from tests.library.workbench.looking import at_step, button, point_at, press_to_reach, toast
from tests.library.workbench.plays import EXPLORER, live, own_node, pacing
from tests.support.model import Answer, model_server
from tests.support.playing import log_of, wait_until

pytestmark = pytest.mark.slow

GAME = "/runs/live/keys-0"
ASKING = """
from typing import Literal

from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from arcloom import Context, State, nodes


class Asking(State, total=False):
    way: str


def ask(state):
    return {"way": interrupt("Which <b>way?")}


def way(state):
    return state["way"]


def check(state) -> Command[Literal["explore", "__end__"]]:
    return Command(goto="explore")


graph = StateGraph(Asking, context_schema=Context)
graph.add_node(ask).add_node(check).add_node(nodes.explore).add_node(nodes.vision)
for name in ("one", "two"):
    graph.add_node(name, lambda state: {}).add_edge("vision", name)
graph.add_edge(START, "vision").add_edge(["one", "two"], "ask").add_edge("explore", END)
graph.add_conditional_edges("ask", way, {"go": "check", "again": "vision"})
"""


def spec_of(run, game=None):
    return rewiring.versions(run, run.one_play(game))[-1].spec


def test_the_page_says_paused_only_while_nothing_is_played(visit):
    with live(graph="explorer", pace=0.4), log_of("live") as log:
        page = visit(GAME)
        state = page.locator(".top .state")
        for name in ("Pause", "One turn", "Continue", "Pause"):
            button(page, name).first.click()
        expect(state).to_have_text("paused")
        last = log.last()
        button(page, "One turn").click()
        at_step(page, last + 1)
        expect(state).to_have_text("paused")
        page.wait_for_timeout(600)
        assert log.last() == last + 1

        page.keyboard.press("h")
        page.get_by_label("Advice").fill("Go left.")
        page.keyboard.press("Escape")
        expect(page.get_by_role("dialog")).to_have_count(0)
        button(page, "Hint").first.click()
        expect(page.get_by_label("Advice")).to_have_value("Go left.")
        button(page, "Send").click()
        toast(page, "reads no advice")


def test_a_person_plays_under_tiered_and_hears_of_every_press_that_is_not_played(visit):
    with (
        model_server(pacing) as model,
        live(**EXPLORER | {"graph": "tiered"}, **model.settings),
        log_of("live") as log,
    ):
        page = visit(GAME)
        button(page, "Take the seat").click()
        expect(page.locator(".top .state")).to_contain_text("the seat plays")
        expect(page.locator(".seat")).to_contain_text("You are playing")
        last = log.last()
        at_step(page, last)
        for key in ("ArrowUp", "s", "w"):
            page.keyboard.press(key)
        at_step(page, last + 3)
        played = [(record.action.id, record.by) for record in log.records(last + 1)]
        assert played == [(1, "person"), (2, "person"), (1, "person")]

        page.keyboard.press("Escape")
        press_to_reach(page, "ArrowLeft", last + 2)
        button(page, "Play it yourself").click()
        at_step(page, last + 3)
        for key in "adadadadadadad":
            page.keyboard.press(key)
        toast(page, "faster than the game")
        page.keyboard.press("p")
        toast(page, "Dropped")
        expect(page.locator(".top .tag.paused")).to_be_visible()
        page.keyboard.press("End")
        at_step(page, last := log.last())
        page.keyboard.press("w")
        toast(page, "The game is paused: press Continue")
        button(page, "Leave the seat").click()
        toast(page, "stays paused")
        button(page, "Continue").click()
        assert wait_until(lambda: log.records(last + 1))[0].by == "explorer"


def test_a_click_after_a_death_points_to_reset(visit):
    with live("tile") as run, log_of("live") as log:
        clicks = [{"action": "ACTION6", "x": 0, "y": 0}] * 200
        Seat(run, run.one_play()).call("act", {"steps": clicks, "allow_noops": True})
        page = visit("/runs/live/tile-0")
        button(page, "Play it yourself").click()
        expect(page.locator(".seat")).to_contain_text("RESET to go on")
        page.mouse.click(*point_at(page, 25, 32))
        toast(page, "RESET (Shift+R)")
        press_to_reach(page, "Shift+R", log.last() + 1)


def test_a_slow_model_is_seen_working_and_a_reader_keeps_their_place(visit):
    go_on = threading.Semaphore(1)

    def script(request):
        go_on.acquire()
        return Answer("\n".join(["A line."] * 9), pacing(request).calls)

    with model_server(script) as model, live(**model.settings), log_of("live") as log:
        try:
            page = visit(GAME)
            page.set_viewport_size({"width": 1280, "height": 500})
            expect(page.locator(".tag.working")).to_have_text(re.compile(r"planner reading 0:\d\d"))
            transcript = page.locator(".transcript")
            expect(transcript).not_to_have_js_property("scrollTop", 0)
            transcript.hover()
            page.mouse.wheel(0, -5_000)
            expect(button(page, "Live")).to_have_attribute("aria-pressed", "false")
            expect(transcript).to_have_js_property("scrollTop", 0)
            go_on.release()
            expect(page.locator(".position")).to_have_text("2 / 4")
            expect(transcript).to_have_js_property("scrollTop", 0)
            press_to_reach(page, "End", log.last())
        finally:
            go_on.release(1_000)


def test_an_edge_is_replaced_drafts_are_kept_and_a_double_click_undoes_once(visit):
    with live() as run:
        page = visit(f"{GAME}/graph?node=compare")
        button(page, "change").first.click()
        page.get_by_label("When").select_option("level_is_young")
        button(page, "Apply").click()
        expect(page.locator(".versions li")).to_have_count(2)
        assert [edge.when for edge in spec_of(run).edges_from("compare")] == ["level_is_young", ""]

        button(page, "Prompt…").click()
        for name, text in (("reflect", "Think it over."), ("status", "{% broken")):
            page.get_by_label("Template").select_option(name)
            page.get_by_label("Text").fill(text)
        page.keyboard.press("Escape")
        button(page, "Prompt…").click()
        button(page, "Apply").click()
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("status: ")
        assert spec_of(run).prompts == {"reflect": "Think it over."}
        page.get_by_label("Template").select_option("status")
        expect(page.get_by_label("Text")).to_have_value("{% broken")
        button(page, "Cancel").click()

        button(page, "Undo").dblclick(delay=150)
        toast(page, "It undoes: Change the prompt reflect.")
        rewiring.rewire(run, SetEdge(source="compare", when="level_is_young"))
        expect(page.locator("[data-node=reflect]")).to_contain_text("unreachable")
        assert len(rewiring.versions(run, run.one_play())) == 5


def test_undo_in_all_games_says_what_each_undid(visit):
    with live(["keys", "tile"], model="seat", workers=2) as run:
        rewiring.rewire(run, Disable(name="compare"))
        rewiring.rewire(run, Disable(name="vision"), "tile")
        page = visit(f"{GAME}/graph")
        page.get_by_label("All 2 games").check()
        button(page, "Undo").click()
        toast(page, "keys-0: In force. It undoes: Disable compare.")
        toast(page, "tile-0: In force. It undoes: Disable vision.")


def test_a_late_refusal_and_a_rollback_give_their_reasons(visit):
    with live() as run, log_of("live") as log:
        wait_until(lambda: log.fact(SEAT_WAITING))
        rewiring.pause(run)
        page = visit(f"{GAME}/graph")
        button(page, "Model…").click()
        page.get_by_label("Model", exact=True).fill("nobody:nothing")
        button(page, "Switch").click()
        toast(page, "the button “One turn” will finish")
        expect(page.locator(".letters")).to_contain_text("queued Give planner nobody:nothing.")
        button(page, "Continue").click()
        expect(page.locator(".letters")).to_contain_text("refused Give planner nobody:nothing. ")
        toast(page, "Graph edit: refused.")

        rewiring.rewire(run, Insert(name="broken", after="delta", node=own_node("broken")))
        expect(page.locator(".letters")).to_contain_text("ZeroDivisionError")
        expect(page.locator(".letters code", has_text="this")).to_be_visible()
        toast(page, "Rolled back to version 1.")


def test_a_users_graph_is_drawn_and_its_question_answered(visit):
    Path("asking.py").write_text(ASKING)
    with live(graph="asking.py:graph", max_actions=1), log_of("live") as log:
        page = visit(f"{GAME}/graph?node=ask")
        expect(page.locator(".question")).to_contain_text("ask asks: Which <b>way?")
        expect(page.locator(".top .state")).to_have_text("asking")
        left, right = (page.locator(f"[data-node={n}]").bounding_box() for n in ("one", "two"))
        assert left["y"] == right["y"]
        assert left["x"] != right["x"]
        labels = sorted(page.locator(".condition").all_text_contents())
        assert labels == ["Command", "Command", "waits for all", "waits for all", "way", "way"]

        page.get_by_label("Answer").fill("go")
        page.keyboard.press("Enter")
        assert wait_until(lambda: log.records(1))[0].by == "explorer"
