"""The page itself, in Chromium. Any error in its console fails the test."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import arcloom
from arcloom.arena.recordings import write_recording
from arcloom.rewiring.spec.files import read_spec
from tests.library.workbench.looking import button, point_at, press_to_reach, shows
from tests.library.workbench.plays import KEYS, LEVEL, MARKUP, MISS, live
from tests.support.playing import log_of, wait_until

pytestmark = pytest.mark.slow


def test_an_empty_home_fills_as_a_swarm_is_played(visit):
    page = visit(token="wrong")
    expect(page.locator("main")).to_contain_text("holds the token")
    visit()
    expect(page.locator("main")).to_contain_text("No runs yet")
    assert "token" not in page.url

    result = arcloom.swarm(["keys", "tile"], name="pair", max_actions=12, workers=1)
    page.get_by_role("link", name="pair").click()
    game = result.games[1]
    expect(page.locator("tbody tr", has_text="tile-0").locator(".level").first).to_have_text(
        f"{game.level_actions[0]}/{game.baselines[0]}"
    )
    for key in ("j", "j", "Enter"):
        page.keyboard.press(key)
    expect(page).to_have_title("tile-0 · pair · arcloom")
    page.keyboard.press("[")
    expect(page).to_have_title("keys-0 · pair · arcloom")


def test_a_replay_is_walked_by_keys_and_scrubber(demo, visit):
    with log_of("demo") as log:
        frames = [step.observation.frames for step in log.steps()]
    page = visit(KEYS)

    press_to_reach(page, "ArrowRight", 1)
    expect(page.locator(".summary .tag")).to_have_text("held")
    press_to_reach(page, "m", MISS)
    expect(page.locator(".summary")).to_contain_text("expected noop")
    expect(page.locator(".block.called").last).to_contain_text("ACTION1  ⇒ noop")
    expect(page.locator(".picture img")).not_to_have_js_property("naturalWidth", 0)
    assert shows(page, frames[MISS][-1])

    press_to_reach(page, "l", LEVEL)
    page.keyboard.press(",")
    wait_until(lambda: shows(page, frames[LEVEL][-2]))
    expect(page).to_have_url(re.compile(rf"step={LEVEL}&frame={len(frames[LEVEL]) - 2}$"))
    page.reload()
    wait_until(lambda: shows(page, frames[LEVEL][-2]))

    track = page.get_by_role("slider", name="Step")
    track.click(position={"x": track.bounding_box()["width"] * 0.96, "y": 10})
    expect(page.locator(".step.current .index")).to_have_text("48")
    press_to_reach(page, "Space", 50)
    expect(page.locator(".transcript")).to_contain_text("The game ended won")


def test_overlays_and_the_pointer_describe_the_board(demo, visit):
    page = visit(f"{KEYS}?step=2")
    expect(page.locator(".grid .move path").last).to_have_attribute("d", re.compile("^M"))
    for key, marks in (("o", ".object"), ("b", "text.bar")):
        expect(page.locator(f".grid {marks}")).to_have_count(0)
        page.keyboard.press(key)
        expect(page.locator(f".grid {marks}")).to_have_count(1)

    with log_of("demo") as log:
        board = next(log.steps(2)).observation.board
    page.mouse.move(*point_at(page, 12, 40))
    expect(page.locator(".readout")).to_contain_text(f"12,40c{board[40, 12]}#")
    page.keyboard.press("v")
    expect(page.locator(".grid .object")).to_have_count(0)

    page.keyboard.press("\\")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Next, previous death")


def test_markup_in_an_observation_or_a_thought_stays_text(demo, visit):
    page = visit("/journal?q=walls")
    expect(page.locator(".entry .text")).to_have_text(f"Walls stop me. {MARKUP}")
    assert page.locator("main :is(img, script), .text b").count() == 0

    page.get_by_role("link", name="step 2 of demo").click()
    expect(page.locator(".grid")).to_have_attribute("data-step", "2")
    expect(page.locator(".block.thought p")).to_have_text(MARKUP)
    expect(page.locator(".summary dd").first).to_have_text(MARKUP)
    press_to_reach(page, "t", MISS + 1)
    expect(page.locator(".block.called").first).to_contain_text(MARKUP)
    assert page.locator("main script, main img[src=x], :is(.summary, .transcript) b").count() == 0


def test_a_live_graph_is_rewired_and_a_broken_edit_refused(visit, api):
    with live():
        page = visit("/runs/live/keys-0/graph?node=tools")
        button(page, "Remove").click()
        expect(page.locator(".toast.bad")).to_be_visible()

        button(page, "Insert…").click()
        page.get_by_label("Name").fill("story")
        page.get_by_label("After").select_option("delta")
        page.get_by_label("It runs").select_option("compare")
        button(page, "Insert").click()
        expect(page.locator(".node b")).to_contain_text(["delta", "story", "compare"])
        api.post("/runs/live/keys-0/seat", json={"action": "ACTION3"})
        expect(page.locator("[data-node=story] .seconds")).to_be_visible()

        with page.expect_download() as saving:
            button(page, "Save as a spec").click()
        assert read_spec(str(saving.value.path())).nodes["story"].use == "compare"

        button(page, "Prompt…").click()
        page.get_by_label("Template").select_option("reflect")
        page.get_by_label("Text").fill("Think it over.")
        button(page, "Apply").click()
        expect(page.locator(".versions li").first).to_contain_text("Change the prompt reflect.")

        page.locator(".versions button", has_text="v1").click()
        button(page, "Go back to it").click()
        expect(page.locator(".versions li").first).to_contain_text("Back to version 1.")
        expect(page.locator("[data-node=story]")).to_have_count(0)


def test_a_person_clicks_predicts_hints_and_pauses(visit):
    with live("tile"), log_of("live") as log:
        page = visit("/runs/live/tile-0")
        button(page, "Play it yourself").click()
        page.get_by_label("Prediction").fill("noop")
        page.mouse.click(*point_at(page, 25, 32))
        expect(page.locator(".summary .tag")).to_have_text("missed")
        assert str(log.records(1)[0].action) == "ACTION6 25,32"

        page.keyboard.press("h")
        page.get_by_label("Advice").fill("Try the corners.")
        button(page, "Send").click()
        expect(page.locator(".block.note")).to_contain_text("Try the corners.")
        page.keyboard.press("p")
        expect(page.locator(".top .tag.paused")).to_be_visible()
        button(page, "Stop").click()
        button(page.get_by_role("dialog"), "Stop").click()
        expect(page.locator(".top .tag.stopped")).to_be_visible()


def test_a_recording_is_opened_and_its_death_found(demo, visit):
    with log_of("demo") as log:
        write_recording(Path("theirs.jsonl"), "keys-v1", log.steps(0, 6))
    lines = [json.loads(line) for line in Path("theirs.jsonl").read_text().splitlines()]
    lines[-1]["data"]["state"] = "GAME_OVER"
    Path("theirs.jsonl").write_text("\n".join(map(json.dumps, lines)))

    page = visit()
    page.locator("input[type=file]").set_input_files("theirs.jsonl")
    expect(page.locator(".inspector")).to_contain_text("A recording of keys-v1")
    press_to_reach(page, "d", 5)
    expect(page.locator(".summary")).to_contain_text("game over")
