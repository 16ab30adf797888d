"""Quick tests of the five folders, for you to extend. A script stands in for the model."""

from arcloom import ScriptedModel, play

UP, LEFT, RIGHT = "ACTION1", "ACTION3", "ACTION4"


def requests_of(*replies, actions=1, **options):
    """Play `keys` with these replies in turn. Gives the messages of each request, as text."""
    requests = []

    def script(messages):
        requests.append(messages)
        return replies[(len(requests) - 1) % len(replies)]

    result = play("keys", model=ScriptedModel(script=script), max_actions=actions, **options)
    assert result.games[0].actions == actions, result.games[0].reason
    return requests


def act(*steps):
    return "act", {"steps": list(steps)}


def test_the_explorer_wins_keys_with_no_model():
    assert play("keys").games[0].status == "won"


def test_the_next_briefing_answers_the_call_that_acted():
    first, second = requests_of(act(RIGHT), act(LEFT), actions=2)
    *earlier, _call, answer = second
    assert earlier == first
    assert f"1 {RIGHT}" in answer


def test_a_tool_answers_at_no_cost_in_actions():
    _, second = requests_of(("search", {"words": "unicorn"}), act(UP))
    assert second[-1] == "Nothing matches."


def test_a_later_run_recalls_what_was_observed():
    requests_of(("observe", {"observation": "Doors need a key."}), act(UP))
    (first,) = requests_of(act(UP))
    assert "Doors need a key." in first[-1]


def test_a_full_window_is_compacted_to_a_summary():
    requests = []

    def script(messages):
        requests.append(messages)
        if "Summary" in messages[-1]:
            return "Summary\nI pace to and fro."
        steps = [RIGHT if len(requests) % 2 else LEFT]
        return "act", {"steps": steps, "because": "to fill the window " * 100}

    play("keys", model=ScriptedModel(script=script), max_actions=20, context_window=12_000)
    assert len(requests[-1]) < 2 * 20
    assert "I pace to and fro." in requests[-1][1]
