"""A sweep's page, in Chromium."""

import pytest
from playwright.sync_api import expect

import arcloom
from tests.support.model import act, following, model_server
from tests.support.playing import solution

pytestmark = pytest.mark.slow


def script(request):
    """It wins the first level of keys, unless it is warm."""
    if request.get("temperature"):
        return act(solution("keys")[0])
    return following(solution("keys"), batch=4)(request)


def test_a_sweep_draws_each_arm_and_leads_to_the_game_where_they_differ(visit):
    with model_server(script) as model:
        arms = {"warm": {"temperature": 1}, "cold": {}}
        options = {"games": ["keys"], "seeds": 2, "max_actions": 8, "workers": 1, "name": "heat"}
        found = arcloom.sweep(arms=arms, **options, **model.settings)
    page = visit()
    page.locator(".sweeps").get_by_role("link", name="heat").click()

    expect(page.locator(".verdict")).to_have_text(found.verdict.replace("`", ""))
    expect(page.locator(".plot .label")).to_have_text(["cold", "warm"])
    expect(page.locator(".plot")).to_contain_text("tokens for each game")
    expect(page.locator(".plot polygon")).to_have_count(2)
    cold, warm = (line.bounding_box() for line in page.locator(".plot polyline").all())
    assert cold["y"] < warm["y"]
    gaps = page.locator(".findings td a")
    expect(gaps).to_have_text([f"{arm.score:.2f}" for arm in found.arms])
    gaps.last.click()
    expect(page).to_have_title(f"keys-0 · {found.arms[1].run} · arcloom")
