import pytest

from arcloom.arena.errors import UserError
from arcloom.runtime.prompts import PromptFault, Prompts


def test_an_override_replaces_a_template_and_changes_its_hash():
    edited = Prompts({"slips/no_action": "{{ calls }} calls!"})
    assert edited.render("slips/no_action", calls=3) == "3 calls!"
    before, after = Prompts().hashes(), edited.hashes()
    assert [name for name in before if before[name] != after[name]] == ["slips/no_action"]


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("planer", "Win.", "no prompt 'planer'"),
        ("planner", "{% if %}", "not a valid template"),
        ("planner", "{{ board }}", "uses board, but is given hints"),
    ],
)
def test_a_bad_override_is_refused(name, text, reason):
    with pytest.raises(UserError, match=reason):
        Prompts({name: text})


def test_values_stay_text_and_templates_reach_no_code():
    assert "{{ 7 * 7 }}" in Prompts().render("board_in_words", board="{{ 7 * 7 }}")
    with pytest.raises(PromptFault, match="SecurityError"):
        Prompts({"board_in_words": "{{ board.__class__.x }}"}).render("board_in_words", board="")
