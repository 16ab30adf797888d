"""Views keep their place, follow a game and recover, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

import arcloom
from arcloom.control.seat_client import Seat
from arcloom.rewiring.edits import Insert, edited
from tests.library.workbench.looking import at_step, press_to_reach
from tests.library.workbench.plays import KEYS, live
from tests.support.model import call, in_order, model_server, steps_of
from tests.support.playing import solution

pytestmark = pytest.mark.slow


def test_the_step_goes_along_from_view_to_view_and_back(demo, visit):
    page = visit(f"{KEYS}?step=4")
    press_to_reach(page, "ArrowRight", 5)
    for view in ("Rules", "Graph", "Masks", "Branches", "Replay"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator("#place [aria-current]")).to_have_text(view)
        expect(page).to_have_url(re.compile(r"step=5\b"))
    press_to_reach(page, "ArrowRight", 6)
    page.get_by_role("link", name="Rules", exact=True).click()
    expect(page.locator(".rules .position")).to_have_text("6 / 50")
    page.go_back()
    expect(page.locator(".replay .position")).to_have_text("6 / 50")


def test_a_runs_page_follows_a_game_to_its_win_after_a_failed_read_and_keeps_its_game(visit):
    with live(["keys", "tile"], model="seat", workers=2) as run:
        keys, tile = (Seat(run, play) for play in run.record.plays)
        tile.call("act", {"steps": steps_of(solution("tile")[:1])})
        keys.call("act", {"steps": steps_of(solution("keys")[:1])})
        page = visit("/runs/live?game=tile-0")
        losses = page.locator(".losses")
        expect(losses).to_contain_text("not won")
        page.route("**/explanation", lambda r: r.fulfill(status=400, json={"error": "Not now."}))
        page.get_by_label("Game to explain").select_option("keys-0")
        expect(losses).to_contain_text("Not now.")
        page.unroute_all()
        expect(losses).to_contain_text("Level 1 not won")
        for moves in (slice(1, 7), slice(7, 25), slice(25, None)):
            keys.call("act", {"steps": steps_of(solution("keys")[moves]), "allow_noops": True})
        expect(losses).to_contain_text("Level 3 won")

        losses.get_by_role("link", name="Level 3").click()
        at_step(page, 26)
        page.go_back()
        expect(page.get_by_label("Game to explain")).to_have_value("keys-0")


def test_a_reset_is_marked_and_a_call_that_was_sent_back_is_not_said_to_have_run(visit):
    def veto(state):
        return {"proposal": []} if "ACTION4" in str(state["proposal"]) else {}

    graph = edited("planner", Insert(name="v", after="plan", node=veto))
    script = in_order(call("act", steps=["ACTION4"]), call("act", steps=["ACTION3", "RESET"]))
    with model_server(script) as model:
        arcloom.play("keys", name="r", graph=graph, max_actions=2, **model.settings)
    page = visit("/runs/r/keys-0")
    expect(page.locator(".block.refused")).to_contain_text("sent back")
    expect(page.locator(".transcript h4:has(code)")).to_have_text(["Calledact"] * 2)
    expect(page.locator(".track path.reset")).to_have_attribute("d", re.compile("^M2000 "))
    press_to_reach(page, "x", 2)


def test_listings_say_when_a_fallback_played_or_a_run_began_at_a_level(visit):
    with model_server(in_order()) as model:
        arcloom.play("keys", name="fell", max_actions=1, fallback="explorer", **model.settings)
    arcloom.play("keys", name="late", level=2, max_actions=1)
    for run, note in (("fell", "fallback"), ("late", "from level 2")):
        expect(visit().locator("tr", has_text=run)).to_contain_text(note)
        expect(visit(f"/runs/{run}/keys-0").locator(".top .state")).to_contain_text(note)
        page = visit(f"/runs/{run}")
        expect(page.locator("tr[tabindex]")).to_contain_text(note)
    expect(page.locator(".totals")).to_contain_text("Levels won0 / 2")
    expect(page.locator(".levels .level")).to_have_count(2)
    expect(visit("/runs/late/keys-0/rules").locator(".trial h2").first).to_have_text("Level 2")
