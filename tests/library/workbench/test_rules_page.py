"""Writing a game's rules beside its replay: the routes, and the page in a browser."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from arcloom import play
from arcloom.arena.recordings import write_recording
from arcloom.workbench import rules_trial
from tests.library.workbench.looking import button
from tests.library.workbench.plays import KEYS, LEVEL, MARKUP
from tests.support.model import call, in_order, model_server, texts
from tests.support.playing import log_of
from tests.support.workbench import serving
from tests.support.worlds import RULES

TURNS_LEFT = RULES.replace("turn(1)", "turn(3)")
ROTATED = 4

pytestmark = pytest.mark.usefixtures("demo")


def check(api, text, step):
    return api.post(f"{KEYS}/rules/check", json={"text": text, "step": step}).json()


def test_a_check_gives_the_lines_that_fired_and_goes_on_after_a_wrong_step(api):
    checked = check(api, TURNS_LEFT, ROTATED)
    assert (checked["level"], checked["first"], checked["last"]) == (1, 0, LEVEL)
    assert checked["outcomes"] == ["read", *["right"] * 3, "wrong", *["right"] * 3]
    assert checked["fired"] == {"14": 7, "15": 1, "16": 1}
    step = checked["step"]
    assert step["fired"] == {"14": 1, "15": 1}
    assert ["player", 12, 20, 8, 8] in step["actors"]
    board = api.get(f"{KEYS}/steps/0").json()["steps"][ROTATED]["board"]
    assert sum(a not in (b, ".") for a, b in zip(step["drawn"], board, strict=True)) == 16
    assert check(api, RULES, LEVEL + 1)["first"] == LEVEL


def test_a_long_level_is_tried_a_stretch_at_a_time_and_slow_rules_are_cut_short(api, monkeypatch):
    monkeypatch.setattr(rules_trial, "MAX_STEPS", 3)
    stretches = [check(api, RULES, step) for step in (0, 3, 4, LEVEL)]
    assert [(s["first"], s["last"]) for s in stretches] == [(0, 3), (0, 3), (3, 6), (6, LEVEL)]
    monkeypatch.setattr(rules_trial, "MAX_SECONDS", 0)
    assert check(api, TURNS_LEFT, 1)["step"] is None


def test_a_mistake_has_its_line_whether_it_is_found_on_reading_or_on_running(api):
    assert check(api, RULES.replace("turn(1)", "trun(1)"), 0)["mistake"]["line"] == 15
    assert "at most 100,000" in check(api, "#" * 100_001, 0)["mistake"]["reason"]
    step = check(api, RULES + "  on tick: send(again)\n  on again: send(again)", 1)["step"]
    assert (step["outcome"], step["line"]) == ("wrong", 18)
    assert check(api, RULES, 10**6) == {"error": "There is no step 1000000."}


@pytest.mark.slow
def test_a_persons_rules_reach_the_planner_through_the_journal(api):
    for text in (TURNS_LEFT, "rules", RULES, RULES, RULES + "ignore 0 0 64 64"):
        reply = api.post(f"{KEYS}/rules/keep", json={"text": text, "step": 1})
        assert reply.status_code == (200 if text == RULES else 400)
    assert "predict a change" in reply.json()["error"]
    assert sum(e["kind"] == "world_model" for e in api.get("/journal").json()["entries"]) == 1
    with model_server(in_order(call("world_model", recall=True, go=True))) as model:
        (game,) = play("keys", name="r", sandbox="off", max_actions=LEVEL, **model.settings).games
    assert "world model is kept for level 1" in texts(model.requests[0])[-1]
    assert game.levels_completed == 1
    assert api.get("/runs/r/keys-0/rules").json()["played"] == RULES


@pytest.mark.slow
def test_rules_are_written_and_mended_beside_the_replay(visit):
    page = visit(f"{KEYS}/rules")
    editor, findings = page.get_by_role("textbox", name="Rules"), page.locator(".rules .summary")
    expect(editor).to_have_value("rules 1\nactions up down left right\n")

    expect(findings).to_contain_text("not predicted")
    box = page.locator(".grid.game").bounding_box()
    cell = box["width"] / 64
    first, second = (
        "rules 1\nkind a\n  pixels 7\n  on key: remove",
        "\n\n# Next.\nkind b\n  pixels 6",
    )
    editor.fill(first + second)
    editor.evaluate("area => area.setSelectionRange(16, 16)")
    for (x, y), press in (((28, 36), page.mouse.down), ((30, 37), page.mouse.up)):
        page.mouse.move(box["x"] + (x + 0.5) * cell, box["y"] + (y + 0.5) * cell)
        press()
    expect(editor).to_have_value(f"{first}\nkind thing1\n  pixels ccc c00{second}")
    expect(findings).to_contain_text("thing1 1")

    button(page, "Reference").click()
    expect(page.locator(".prose h2").nth(1)).to_have_text("Declarations")
    expect(page.locator(".prose")).not_to_contain_text("`")
    page.keyboard.press("Escape")

    editor.fill(RULES.replace("turn(1)", "trun(1)"))
    expect(page.locator(".writing .problem")).to_contain_text("Line 15: ")
    expect(page.locator(".lines .mistake")).to_have_text("15")

    draft = TURNS_LEFT.replace("turn(3)", f"turn(3) # {MARKUP}")
    editor.fill(draft)
    expect(page.locator(".trial > header")).to_contain_text("1 wrong")
    button(page, "Next wrong").click()
    expect(findings).to_contain_text("wrong in 16 cells")
    expect(findings).to_contain_text(MARKUP)
    expect(page.locator(".lines .fired > span")).to_have_text(["14", "15"])
    expect(page.locator(".grid .wrong")).to_have_count(1)

    page.reload()
    expect(editor).to_have_value(draft)
    for choice in ("Blank", "Earlier draft 1"):
        button(page, "Open…").click()
        button(page, choice).click()
    expect(editor).to_have_value(draft)

    editor.fill(RULES + "ignore 0 0 64 64")
    expect(page.locator(".trial > header")).to_contain_text("but no change")
    editor.fill(RULES)
    expect(page.locator(".trial > header")).to_have_text(re.compile("7 steps predictedP"))
    expect(page.locator(".grid .wrong")).to_have_count(0)


@pytest.mark.slow
def test_rules_for_a_dropped_recording_outlast_the_server_and_the_browser(browser):
    with log_of("demo") as log:
        write_recording(Path("named.jsonl"), "keys-v1", log.steps(0, 3))
    lines = Path("named.jsonl").read_bytes().replace(b"keys-v1", b"").splitlines(keepends=True)

    def editor(page, workbench, length):
        page.goto(workbench.url)
        file = {"name": "play.jsonl", "mimeType": "", "buffer": b"".join(lines[:length])}
        page.locator("input[type=file]").set_input_files(file)
        page.get_by_role("link", name="Rules", exact=True).click()
        return page.get_by_role("textbox", name="Rules")

    with serving() as workbench, browser.new_page() as page:
        box = editor(page, workbench, 3)
        with page.expect_response(lambda response: response.request.method == "PUT"):
            box.fill(RULES)
    with serving() as workbench, browser.new_page() as page:
        expect(editor(page, workbench, 2)).to_have_value("rules 1\nactions up down left right\n")
        expect(editor(page, workbench, 3)).to_have_value(RULES)
