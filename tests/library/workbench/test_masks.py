import gzip
import shlex
from pathlib import Path

import pytest
from playwright.sync_api import expect

from arcloom.arena.recordings import write_recording
from arcloom.records.truth.file import Truth, read_truth, write_truth
from arcloom.records.truth.frames import Frame, board_key
from tests.library.workbench.looking import at_step, button
from tests.support.command import command
from tests.support.playing import log_of
from tests.support.workbench import serving

TRUTH = "/runs/demo/keys-0/truth"
FLOOR, STATUS, UNLABELLED = -2, -3, -1


def labels_at(api, step):
    while "labels" not in (view := api.get(f"{TRUTH}/{step}").json()):
        pass
    return view


def test_corrections_are_saved_carried_undone_and_scored(demo, api):
    def correct(tool, cells, **more):
        return api.post(f"{TRUTH}/1", json={"tool": tool, "cells": cells, **more}).json()

    assert labels_at(api, 1)["origin"] == "perceived"
    first = correct("paint", [0, 1, 2])["chosen"]
    second = correct("split", [2, 3])["chosen"]
    assert correct("status", [4])["labels"][:5:2] == [first, second, STATUS]
    assert correct("join", [2], id=first)["labels"][:3] == [first] * 3
    correct("floor", [0])
    assert correct("erase", [1])["labels"][:3] == [FLOOR, UNLABELLED, first]
    assert api.post(f"{TRUTH}/history/undo").json()["labels"][:3] == [FLOOR, first, first]
    assert api.post(f"{TRUTH}/1/carry/backwards").json()["carried"] == 1
    assert api.post(f"{TRUTH}/1/carry/forwards").json()["carried"] >= 1
    view = labels_at(api, 2)
    assert (view["origin"], view["labels"][:3]) == ("carried", [FLOOR, first, first])
    scored = command(*shlex.split(view["command"])[1:])
    assert (scored.code, "masks" in scored.out.lower()) == (0, True)


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("1", {"tool": "paint", "cells": [4096]}),
        ("1", {"tool": "burn"}),
        ("99999", {"tool": "accept"}),
        ("1/carry/forwards", None),
        ("history/undo", None),
    ],
)
def test_a_wrong_correction_is_refused_and_saves_nothing(demo, api, home, route, body):
    assert api.post(f"{TRUTH}/{route}", json=body).status_code == 400
    assert not list(home.rglob("truth.json"))


@pytest.mark.slow
def test_a_person_paints_a_box_and_carries_it(demo, api, visit):
    page = visit("/runs/demo/keys-0/masks?step=1")
    expect(page.locator(".masks aside")).to_contain_text("as perceived")
    page.get_by_role("button", name="New object").click()
    page.get_by_role("button", name="box").click()
    box = page.locator(".masks .grid").bounding_box()
    cell = box["width"] / 64
    page.mouse.move(box["x"] + 1.5 * cell, box["y"] + 1.5 * cell)
    page.mouse.down()
    page.mouse.move(box["x"] + 3.5 * cell, box["y"] + 2.5 * cell)
    page.mouse.up()
    expect(page.locator(".masks aside")).to_contain_text("Chosen: object #100000")
    page.get_by_role("button", name="Carry forwards").click()
    expect(page.locator(".toast")).to_contain_text("Carried to")
    labels = labels_at(api, 2)["labels"]
    assert [n for n, label in enumerate(labels) if label == 100_000] == [65, 66, 67, 129, 130, 131]


@pytest.mark.slow
def test_a_carried_move_is_corrected_and_undo_goes_to_its_step(demo, home, visit):
    page = visit("/runs/demo/keys-0/masks?step=0")
    button(page, "Accept as it is").click()
    button(page, "Carry forwards").click()
    page.locator(".row", has_text="Carried moves").get_by_role("button").first.click()
    move = page.get_by_label("moved by")
    expect(move).to_have_value("-8,0")
    move.fill("3, 4")
    move.press("Enter")
    expect(page.locator(".masks h2")).to_have_text("Step 1corrected")
    (path,) = home.rglob("truth.json")
    assert (3, 4) in [each.moved for each in read_truth(path).at(1).objects]

    for name, shown, origin in (("Undo", "-8,0", "carried here"), ("Redo", "3,4", "corrected")):
        page.locator(".row", has_text="Corrected:").get_by_role("button").first.click()
        expect(page.locator(".masks h2")).to_contain_text("Step 0")
        button(page, name).click()
        expect(page.locator(".masks h2")).to_have_text(f"Step 1{origin}")
        expect(move).to_have_value(shown)


@pytest.mark.slow
def test_a_failed_read_is_tried_again(demo, visit):
    page = visit("/runs/demo/keys-0/masks?step=0")
    expect(page.locator(".masks aside")).to_contain_text("as perceived")
    page.route(
        "**/truth/1", lambda route: route.fulfill(status=400, json={"error": "No."}), times=1
    )
    page.keyboard.press("ArrowRight")
    expect(page.get_by_role("alert")).to_contain_text("No. Trying again")
    expect(page.locator(".masks h2")).to_have_text("Step 1as perceived")


def recorded(stop):
    with log_of("demo") as log:
        steps = list(log.steps(0, stop))
    write_recording(path := Path("play.jsonl"), "keys-v1", steps)
    return path, steps


@pytest.mark.slow
def test_masks_of_a_dropped_recording_score_after_the_server_stops(
    demo, browser, workbench, monkeypatch
):
    path, _ = recorded(3)
    monkeypatch.setenv("ARCLOOM_HOME", "Ann's home")
    with serving() as served, browser.new_page() as page:
        page.goto(f"{served.origin}/?token={served.token}")
        page.locator("input[type=file]").set_input_files(path)
        at_step(page, 0)
        page.get_by_role("link", name="Masks").click()
        button(page, "Accept as it is").click()
        shown = page.locator(".masks pre").inner_text()
    path.unlink()
    scored = command(*shlex.split(shown)[1:])
    assert (scored.code, "masks" in scored.out.lower()) == (0, True)


def test_a_recording_is_known_by_its_content_and_gets_the_masks_kept_by_name(demo, api, home):
    def drop(name, content):
        return f"/runs/~/{api.put(f'/recordings/{name}', content=content).json()['name']}/truth/0"

    path, steps = recorded(2)
    own, alien = (
        Frame(step=0, board=board_key(steps[0].observation.board)),
        Frame(step=1, board="0"),
    )
    write_truth(home / "truth" / "play.jsonl.json", Truth(source="/gone", frames=(own, alien)))
    content = path.read_bytes()
    first = api.post(drop("play.jsonl", content), json={"tool": "floor", "cells": [7]}).json()
    assert (first["frames"], first["labels"][6:8]) == (1, [UNLABELLED, FLOOR])
    assert api.get(drop("a.gz", gzip.compress(content))).json()["labels"] == first["labels"]
    (home / "truth" / "play.jsonl.json").unlink()
    assert not api.get(drop("play.jsonl", recorded(3)[0].read_bytes())).json().get("frames")
