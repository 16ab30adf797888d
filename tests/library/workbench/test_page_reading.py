"""Runs, replays and recordings as they read, in Chromium."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect

import arcloom
from arcloom.arena.recordings import write_recording
from arcloom.arena.types import RESET
from tests.library.workbench.looking import at_step, button, point_at, press_to_reach, shows, toast
from tests.library.workbench.plays import LEVEL
from tests.support.model import call, in_order, model_server
from tests.support.playing import log_of

pytestmark = pytest.mark.slow

DROP = """([target, files]) => {
  const dataTransfer = new DataTransfer();
  for (const [name, data] of files) dataTransfer.items.add(new File([new Uint8Array(data)], name));
  const drop = new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true });
  return !document.querySelector(target).dispatchEvent(drop);
}"""


def demo_steps():
    with log_of("demo") as log:
        return list(log.steps())


def test_a_long_recording_that_restarts_shows_its_true_levels_and_reasoning(demo, visit):
    won = demo_steps()
    restart = replace(won[0], action=RESET)
    steps = [*won[:31], *[restart, *won[1:9]] * 40, restart, *won[1:], restart]
    steps = [replace(step, index=index) for index, step in enumerate(steps)]
    Path("recordings").mkdir()
    write_recording(Path("recordings/long.jsonl"), "keys-v1", steps, notes={31: (0, "Start over.")})

    page = visit("/runs/~/long.jsonl?step=31")
    expect(page.locator(".summary")).to_contain_text("full restart")
    expect(page.locator(".summary .why")).to_have_text("Start over.")
    bands = [text.split(" · ")[0] for text in page.locator(".band").all_text_contents()]
    whole = ["Level 1", "Level 2", "Level 3"]
    assert bands == [*whole, *whole[:2] * 40, *whole, "After the win"]
    expect(page.locator(".band.won")).to_have_count(2 + 40 + 3)
    press_to_reach(page, "l", 31 + LEVEL)
    press_to_reach(page, "l", 40 + LEVEL)
    press_to_reach(page, "End", len(steps) - 1)
    assert shows(page, won[0].observation.board)


def test_files_open_however_they_come_or_say_why_not(demo, visit):
    write_recording(path := Path("theirs.jsonl"), "keys-v1", demo_steps()[:2])
    sound = path.read_bytes()
    path.write_bytes(b"broken\n" + sound)
    page = visit()
    page.locator("input[type=file]").set_input_files(path)
    toast(page, "line 1 is not JSON")
    expect(page.locator("input[type=file]")).to_have_value("")
    path.write_bytes(sound)
    page.locator("input[type=file]").set_input_files(path)
    at_step(page, 0)

    shorter = sound.splitlines()[0]
    files = [["a.png", list(b"\x89PNG\r\n")], ["theirs.jsonl", list(shorter)]]
    assert page.evaluate(DROP, [".top", files])
    toast(page, "a.png is not a recording")
    expect(page.locator("a.name", has_text="theirs")).to_have_count(2)

    Path("folder").mkdir()
    session = page.context.new_cdp_session(page)
    data = {"items": [], "files": [str(Path("folder").resolve())], "dragOperationsMask": 1}
    for kind in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": kind, "x": 5, "y": 600, "data": data})
    toast(page, "folder is a folder")
    expect(visit("/runs/~/gone.jsonl").locator("main")).to_contain_text(
        "drop it on this page again"
    )


def test_a_run_page_sorts_explains_and_outlives_a_damaged_log(home, visit):
    result = arcloom.swarm(["keys", "tile", "trek"], name="three", max_actions=80, workers=1)
    (home / "runs/three/trek-0/log.db").write_bytes(b"Not a database. " * 100)
    page = visit("/runs/three")
    rows = page.locator("tr[tabindex]")
    expect(rows.last).to_contain_text("log.db")
    expect(rows.first).to_contain_text("explorer")
    button(page, "Game").dblclick()
    expect(rows.locator(".name")).to_have_text(["trek-0", "tile-0", "keys-0"])

    page.get_by_label("Game to explain").select_option("keys-0")
    first = page.locator(".losses tr", has_text="Level 1").locator("a.name")
    expect(first).to_have_attribute("href", "#/runs/three/keys-0?step=1")
    rows.last.locator(".level").nth(1).click()
    at_step(page, step := result.games[0].level_actions[0])
    for view in ("Graph", "Replay"):
        page.get_by_role("link", name=view, exact=True).click()
        expect(page.locator(".tabs [aria-current]")).to_have_text(view)
    at_step(page, step)
    expect(visit("/runs/three/trek-0").locator("main")).to_contain_text("log.db")


def test_the_map_is_labelled_and_kept_and_a_replaced_run_says_so(home, visit):
    arcloom.play("trek", name="trek", max_actions=3)
    page = visit("/runs/trek/trek-0?step=2")
    page.keyboard.press("v")
    expect(page).to_have_url(re.compile("map=1"))
    page.reload()
    expect(page.locator(".board header")).to_contain_text("Map: ")
    page.mouse.move(*point_at(page, 30, 30))
    expect(page.locator(".readout")).to_have_text(re.compile(r"^map -?\d+,-?\d+board \d+,\d+"))

    shutil.rmtree(home / "runs/trek")
    expect(page.locator("#trouble")).to_contain_text("There is no run 'trek'")
    arcloom.play("trek", name="trek", max_actions=1)
    toast(page, "has been replaced")
    expect(page.locator(".position")).to_contain_text("/ 1")


def test_a_printed_board_stays_a_grid_and_a_long_reason_hides_no_prediction(visit):
    def board(context):
        """The board."""
        rows = context.history.latest.board
        return "\n".join(
            f"{y:2} " + "".join(f"{cell:x}" for cell in row) for y, row in enumerate(rows)
        )

    step = {"action": "ACTION3", "expect": "change"}
    script = in_order(call("board"), call("act", steps=[step], because="Because. " * 300))
    with model_server(script) as model:
        arcloom.play("keys", name="wide", max_actions=1, tools=[board], **model.settings)
    page = visit("/runs/wide/keys-0?step=1")
    page.set_viewport_size({"width": 1366, "height": 768})
    button(page, "all 64 lines").click()

    lines = "e => e.clientHeight / parseFloat(getComputedStyle(e).lineHeight)"
    cells = page.locator(".result .cells")
    assert round(cells.evaluate(lines)) == 64
    assert cells.evaluate("e => e.scrollWidth <= e.clientWidth")
    expect(page.locator(".summary .tag.won")).to_be_in_viewport(ratio=1)


def test_runs_are_plotted_and_one_that_is_deleted_spoils_no_other(demo, home, visit):
    arcloom.play("keys", name="other", max_actions=1)
    page = visit()
    for run in ("demo", "other"):
        page.get_by_label(f"Plot {run}").check()
    button(page, "Plot score against tokens").click()
    expect(page.locator(".plot .label")).to_have_text(["demo", "other"])
    demo_dot, other_dot = (dot.bounding_box() for dot in page.locator(".mean circle").all())
    assert demo_dot["x"] > other_dot["x"]
    assert demo_dot["y"] < other_dot["y"]

    shutil.rmtree(home / "runs/other")
    page.reload()
    expect(page.locator(".plot .label")).to_have_text(["demo"])
    expect(page.locator(".caveats")).to_contain_text("There is no run 'other'")
