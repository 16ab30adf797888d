import pytest
from playwright.sync_api import expect

from tests.support.command import command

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
    assert api.post(f"{TRUTH}/1/undo").json()["labels"][:3] == [FLOOR, first, first]
    assert api.post(f"{TRUTH}/1/carry/backwards").json()["carried"] == 1
    assert api.post(f"{TRUTH}/1/carry/forwards").json()["carried"] >= 1
    view = labels_at(api, 2)
    assert (view["origin"], view["labels"][:3]) == ("carried", [FLOOR, first, first])
    scored = command("inspect", "--truth", view["path"])
    assert (scored.code, "masks" in scored.out.lower()) == (0, True)


@pytest.mark.parametrize(
    ("route", "body"),
    [
        ("1", {"tool": "paint", "cells": [4096]}),
        ("1", {"tool": "burn"}),
        ("99999", {"tool": "accept"}),
        ("1/carry/forwards", None),
        ("1/undo", None),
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
