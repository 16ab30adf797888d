"""Forks and their branches, in Chromium."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import arcloom
from arcloom.forking import prepare_fork
from arcloom.games import FOLDER
from arcloom.log.events import Ended
from arcloom.results import result_of
from arcloom.run.runs import find_run, remove_runs, run_folders
from arcloom.runtime import gate
from tests.library.workbench.looking import at_step, button, shows, toast
from tests.library.workbench.plays import KEYS, LEVEL, live
from tests.support.model import following, model_server
from tests.support.playing import log_of, solution, wait_until
from tests.support.servers import arc_server

pytestmark = pytest.mark.slow


def cards(page):
    return page.locator(".branch h2")


def test_a_remote_run_is_paused_at_a_cost_and_forked_with_a_priced_model(home, visit, monkeypatch):
    with (
        arc_server(FOLDER) as url,
        live(api=url, model="seat", keep_card=True),
        log_of("live") as log,
    ):
        page = visit("/runs/live/keys-0")
        button(page, "Pause").click()
        expect(page.locator(".top .tag.paused")).to_be_visible()
        expect(page.locator(".cards")).to_contain_text("spends an action every few minutes")
        with monkeypatch.context() as patch:
            patch.setattr(gate, "CARD_IDLE_SECONDS", 1)
            wait_until(lambda: log.last() > 0)
        expect(page.locator(".cards")).to_contain_text(f"Step {log.last()}: ACTION1 was played")
        assert log.records(1)[0].by == "gate"

    with model_server(following(solution("keys"), batch=LEVEL)) as model:
        Path(".env").write_text(f"OPENAI_BASE_URL={model.url}")
        page.keyboard.press("Home")
        at_step(page, 0)
        button(page, "Fork from here").click()
        typed = {"Name": "paid", "Model": "openai:scripted", "Most actions": LEVEL}
        for label, value in (typed | {"Most dollars": 5}).items():
            page.get_by_label(re.compile(f"^{label}")).fill(str(value))
        button(page, "Fork").click()
        expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("“Input price”")
        for label in ("Input price", "Output price"):
            page.get_by_label(label).fill("2")
        button(page, "Fork").click()
        expect(cards(page)).to_have_text(["paid / keys-0", "live / keys-0"])
        expect(page.locator(".branch").first).to_contain_text("out of actions")
        wait_until(lambda: not find_run(home, "paid").is_live())

    (game,) = result_of(find_run(home, "paid")).games
    assert model.requests[0]["stream"]
    assert game.levels_completed == 1
    assert game.cost == pytest.approx(2e-6 * (game.input_tokens + game.output_tokens))
    expect(visit("/runs/paid").locator(".totals")).to_contain_text(f"${game.cost:.4f}")


def test_the_dialog_fits_names_its_own_fields_and_cancels_a_fork_that_starts(demo, home, visit):
    page = visit(f"{KEYS}?step={LEVEL}")
    at_step(page, LEVEL)
    button(page, "Fork from here").click()
    page.get_by_text("Change a prompt").click()
    problem = page.get_by_role("dialog").get_by_role("alert")
    for label, wrong, right in (("Most actions", "2", ""), ("Name", "demo", "unwanted")):
        page.get_by_label(re.compile(f"^{label}")).fill(wrong)
        button(page, "Fork").click()
        expect(problem).to_contain_text(f"“{label}”")
        expect(problem).not_to_contain_text("--")
        page.get_by_label(re.compile(f"^{label}")).fill(right)
    for part in (page.get_by_role("dialog"), problem, button(page, "Fork")):
        expect(part).to_be_in_viewport(ratio=1)

    button(page, "Fork").click()
    expect(page.locator("dialog .busy")).to_be_visible()
    wait_until(lambda: (home / "runs/unwanted/host.txt").exists())
    button(page, "Cancel").click()
    toast(page, "cancelled before it began")
    assert [folder.name for folder in run_folders(home)] == ["demo"]
    at_step(page, LEVEL)


def test_branches_show_the_newest_at_its_step_and_let_others_be_chosen(demo, home, visit):
    page = visit(f"{KEYS}/branches")
    expect(page.get_by_text("This game has no branches")).to_be_visible()
    prepare_fork("demo", step=1, seeds=12, graph="explorer", name="many")
    broken = prepare_fork("demo", step=2, graph="explorer", name="broken").run
    with broken.log(broken.one_play()) as log:
        log.add(Ended(status="failed", reason="The model is `gone`."))
    arcloom.fork("demo", step=LEVEL, graph="explorer", max_actions=LEVEL + 5, name="other")

    expect(cards(page).nth(1)).to_have_text("other / keys-0")
    expect(cards(page)).to_have_count(12)
    expect(page.locator(".branches > header b")).to_have_text(f"Step {LEVEL} / 50")
    expect(page.locator(".branch .problem")).to_have_text("The model is gone.")
    page.keyboard.press("ArrowRight")
    for place, (run, by) in enumerate((("demo", "planner"), ("other", "explorer")), 1):
        expect(page.locator(".branch").nth(place - 1)).to_contain_text(f"by the {by}")
        with log_of(run) as log:
            board = next(log.steps(LEVEL + 1)).observation.board
        assert shows(page, board, f".branch:nth-child({place}) canvas")

    page.get_by_text("11 of 14 related plays").click()
    page.get_by_label("many/keys-11").check()
    page.get_by_label("other/keys-0").uncheck()
    expect(page).to_have_url(re.compile("keys-11"))
    expect(page).not_to_have_url(re.compile("other"))
    page.reload()
    expect(cards(page).last).to_have_text("many / keys-11")
    remove_runs(home, ["many"])
    expect(cards(page)).to_have_text(["demo / keys-0", "broken / keys-0"])
