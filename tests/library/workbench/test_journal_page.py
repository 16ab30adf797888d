"""The journal's routes, and its page in a browser."""

import pytest
from playwright.sync_api import expect

from arcloom import ScriptedModel, play
from arcloom.journal.entries import Entry
from arcloom.journal.stores import open_journal
from tests.library.journal.views import texts, view, write
from tests.library.workbench.looking import at_step, button


@pytest.fixture
def journal(home):
    with open_journal(str(home / "journal.db")) as opened:
        yield opened


def test_an_entry_is_written_edited_deleted_and_restored(api):
    id_ = api.post("/journal", json={"text": " Keys open doors. ", "game": "KEYS"}).json()["id"]
    api.put(f"/journal/{id_}", json={"text": "Keys open doors.", "status": "verified"})
    removed = api.delete(f"/journal/{id_}").json()
    assert api.get("/journal").json()["entries"] == []
    api.post("/journal/restore", json=removed)
    (entry,) = api.get("/journal").json()["entries"]
    assert (entry["text"], entry["game"], entry["status"]) == ("Keys open doors.", None, "verified")


def test_a_bad_request_changes_nothing(api, journal):
    id_ = journal.put(Entry(text="Kept.")).id
    for draft in ({"text": " "}, {"text": "x", "status": "sure"}, {"text": "x", "claim": "so"}):
        assert api.put(f"/journal/{id_}", json=draft).status_code == 400
    assert api.post("/journal/bulk", json={"ids": [id_, "missing"]}).status_code == 400
    assert api.post(f"/journal/undo/{10**30}").status_code == 400
    assert texts(journal.entries()) == ["Kept."]


@pytest.mark.parametrize("words", ["8", "88888888", "STRASSE", " by  moves "])
def test_the_search_is_the_command_lines(api, journal, words):
    journal.put(Entry(id="88888888", text="Die Straße."))
    journal.put(Entry(id="aaaaaaaa", text="It moves by 8."))
    found = api.get("/journal", params={"q": words}).json()["ids"]
    assert found == [entry.as_read for entry in journal.entries(search=words)]
    assert len(found) == 1


@pytest.mark.slow
def test_entries_are_written_edited_and_deleted_one_at_a_time(visit, journal):
    write(view(journal), "Walls stop me.", status="verified")
    page = visit("/journal")
    page.keyboard.press("n")
    page.get_by_label("Text").fill("x" * 5_000)
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("longer than 4,000")
    page.get_by_label("Text").fill("  ")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("its text is blank")
    page.get_by_label("Game").fill("*")
    page.get_by_label("Text").fill("Bars count actions.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".entry")).to_have_count(2)
    assert texts(journal.entries("*")) == ["Bars count actions."]
    expect(page.locator(".entry .delete").last).to_have_css("opacity", "1")

    button(page, "Delete").first.dblclick(delay=150)
    expect(page.locator(".entry .text")).to_have_text(["Walls stop me."])
    button(page, "Undo").click()
    expect(page.locator(".entry")).to_have_count(2)

    page.get_by_role("button", name="verified").click()
    expect(page.locator(".entry .text")).to_have_text(["Walls stop me."])
    page.keyboard.press("j")
    page.keyboard.press("e")
    page.get_by_label("Text").fill("Walls stop everything.")
    button(page, "Save").click()
    expect(page.locator(".entry .text")).to_have_text("Walls stop everything.")
    button(page, "Details").click()
    button(page, "Bring back").click()
    expect(page.locator(".entry .text")).to_have_text("Walls stop me.")


@pytest.mark.slow
def test_a_stale_edit_or_undo_is_refused_and_what_was_typed_is_kept(visit, journal):
    entry = journal.put(Entry(text="First."))
    page = visit("/journal")
    button(page, "Edit").click()
    journal.edit([entry.id], text="Second.")
    page.get_by_label("Status").select_option("verified")
    button(page, "Save").click()
    expect(page.get_by_role("alert")).to_contain_text("has changed since")
    assert journal.get(entry.id).status == "assumed"
    button(page, "Save").click()
    expect(page.locator(".entry.verified .text")).to_have_text("Second.")

    journal.edit([entry.id], text="Third.")
    button(page, "Changes").click()
    button(page, "Undo").nth(2).click()
    expect(page.get_by_text("Undo the later change first")).to_be_visible()
    assert texts(journal.entries()) == ["Third."]


@pytest.mark.slow
def test_a_runs_entries_are_changed_at_once_and_that_is_undone_later(visit, journal):
    for run, text in (("good", "Kept."), ("bad", "One."), ("bad", "Two.")):
        write(view(journal, run=run), text)
    page = visit("/journal?run=bad")
    button(page, "Change all").click()
    page.get_by_label("Status").select_option("refuted")
    button(page, "Save").click()
    expect(page.locator(".entry.refuted")).to_have_count(2)
    button(page, "Remove all").click()
    button(page, "Remove").click()
    expect(page.locator("main")).to_contain_text("No entry matches")
    assert texts(journal.entries()) == ["Kept."]

    page.reload()
    button(page, "Changes").click()
    button(page, "Undo").first.click()
    expect(page.locator(".entry.refuted")).to_have_count(2)


@pytest.mark.slow
def test_a_dispute_and_the_plays_that_read_an_entry_are_shown(visit, journal):
    entry = journal.put(Entry(text="Nothing moves.", game="keys", claim="ACTION3: noop"))
    journal.put(Entry(text="Undisputed.", game="keys"))
    model = ScriptedModel(script=lambda _: ("act", {"steps": [{"action": "ACTION3"}]}))
    play("keys", model=model, name="reader", max_actions=1)
    page = visit("/journal")
    page.get_by_role("button", name="disputed").click()
    expect(page.locator(".entry")).to_contain_text([entry.id])
    expect(page.locator(".entry")).to_have_count(1)
    button(page, "Details").click()
    expect(page.get_by_role("region", name="Read by")).to_contain_text("step 0 of reader")
    against = page.get_by_role("region", name="Against")
    expect(against).to_contain_text("expected `noop`")
    against.get_by_role("link").click()
    at_step(page, 1)
