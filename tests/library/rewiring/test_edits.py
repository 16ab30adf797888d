import json
from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcloom import UserError, edited
from arcloom.rewiring.edits import (
    Disable,
    Insert,
    Remove,
    Replace,
    SetEdge,
    SetModel,
    SetPreset,
    SetPrompt,
    Undo,
    edit_from,
)
from arcloom.rewiring.hints import hint_from
from arcloom.rewiring.presets import PRESETS, outlined
from arcloom.rewiring.spec.checks import check_roles
from arcloom.rewiring.spec.drawing import as_mermaid, as_text
from arcloom.rewiring.spec.files import read_spec, write_spec


def ways(spec, node):
    return [(edge.target, edge.when) for edge in spec.edges_from(node)]


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_sound_and_survives_a_file(name):
    write_spec(outlined(name), Path("graph.json"))
    assert read_spec("graph.json") == outlined(name)


def test_a_node_inserted_after_another_takes_over_its_conditions():
    spec = edited("planner", Insert(name=" Goal ", after="Compare", prompt="Where to?"))
    assert ways(spec, "compare") == [("goal", "")]
    assert ways(spec, "goal") == [("reflect", "level_won"), ("plan", "")]


def test_a_node_inserted_before_another_is_on_every_way_there():
    spec = edited("planner", Insert(name="goal", before="plan", prompt="Where to?"))
    assert {e.source for e in spec.edges if e.target == "goal"} == {"compare", "reflect", "tools"}


@pytest.mark.parametrize("place", ["start", "delta", "compare", "reflect"])
def test_remove_takes_back_an_insert(place):
    spec = edited("planner", Insert(name="x", after=place, prompt="Why?"), Remove(name="x"))
    assert as_text(spec) == as_text(outlined("planner"))


def test_an_edge_is_added_redirected_and_dropped():
    added = edited("planner", SetEdge(source="delta", target="plan", when="level_is_young"))
    assert ways(added, "delta") == [("plan", "level_is_young"), ("compare", "")]
    assert (
        ways(edited(added, SetEdge(source="delta", target="reflect")), "delta")[1][0] == "reflect"
    )
    assert edited(added, SetEdge(source="delta", when="level_is_young")) == outlined("planner")


@pytest.mark.parametrize(
    ("preset", "edit", "reason"),
    [
        ("explorer", Remove(name="explore"), "no way to act"),
        ("explorer", Disable(name="explore"), "no way to act"),
        ("explorer", Replace(name="explore", prompt="Which?"), "no way to act"),
        ("tiered", Disable(name="explore"), "no way to act"),
        ("planner", Remove(name="plan"), "might never end|no way to act"),
        ("planner", Disable(name="tools"), "no way to act"),
        ("planner", SetEdge(source="reflect", target="end"), "no way to act"),
        ("planner", SetEdge(source="reflect", target="tools"), "no way to act"),
        ("planner", SetEdge(source="tools", when="acted"), "cycle .*plan"),
        ("planner", SetEdge(source="reflect", target="vision"), "cycle .*reflect"),
        ("explorer", SetEdge(source="explore", target="vision"), "cycle .*explore"),
        (
            "planner",
            Insert(name="x", after="plan", node="explore"),
            "no node would run",
        ),
        ("planner", SetEdge(source="delta"), "delta needs just one edge"),
        ("planner", SetEdge(source="delta", target="plan", when="raining"), "conditions are"),
        ("planner", SetEdge(source="delta", target="start"), "no node 'start'"),
        ("planner", Insert(name="x", after="nowhere", prompt="?"), "no node 'nowhere'"),
        ("planner", Insert(name="x", prompt="?"), "Say where"),
        ("planner", Insert(name="x", after="delta"), "either a function or a prompt"),
        ("planner", Insert(name="x", after="delta", node="dleta"), "FILE.py:function, not 'dleta'"),
        ("planner", Insert(name="delta", after="vision", prompt="?"), "already"),
        ("planner", Insert(name="planner", after="delta", prompt="?"), "reserved"),
        ("planner", Insert(name="a|b", after="delta", prompt="?"), "A node's name"),
        ("planner", Insert(name="x", after="delta", node="/no/such.py:f"), "No such file"),
        ("planner", SetPrompt(name="planer", text="Hi"), "no prompt 'planer'"),
        ("planner", SetPrompt(name="planner", text="{% if"), "not a valid template"),
        ("planner", SetPrompt(name="planner", text="{{ key }}"), "uses key"),
        ("planner", SetPrompt(name="planner", text="a.md"), "--file"),
        ("planner", SetPreset(name="best"), "presets are"),
        ("planner", SetModel(model="openai:a", role="planer"), "roles are"),
        ("planner", Undo(), "nothing to undo"),
    ],
)
def test_an_edit_that_breaks_the_graph_is_refused_with_the_reason(preset, edit, reason):
    with pytest.raises(UserError, match=reason):
        edited(preset, edit)


def test_a_syntax_error_is_found_without_running_the_file(node_file):
    reference = node_file("open('ran', 'w')\ndef mine(state:\n")
    with pytest.raises(UserError, match=r"mine\.py, line 2: syntax error"):
        edited("planner", Insert(name="x", after="delta", node=reference))
    assert not Path("ran").exists()


def test_only_the_planner_falls_on_the_seat():
    played = edited(
        "evolving", SetModel(model="openai:a"), Insert(name="q", after="delta", prompt="?")
    )
    seated = edited(played, SetModel(model="Seat"))
    assert {role: seated.model_for(role) for role in seated.roles()} == {
        "planner": "seat",
        "supervisor": "openai:a",
        "q": "openai:a",
    }
    assert edited(seated, SetModel()) == played
    with pytest.raises(UserError, match="other than the seat"):
        check_roles(edited("evolving", SetModel(model="seat")))
    with pytest.raises(UserError, match="Only the planner"):
        check_roles(edited(played, SetModel(model="seat", role="q")))


def test_a_spec_and_its_files_can_move_together(node_file, tmp_path, monkeypatch):
    Path("kit").mkdir()
    reference = node_file("def mine(state): pass", "kit/mine.py")
    write_spec(
        edited("planner", Insert(name="x", after="delta", node=reference)), Path("kit/g.json")
    )
    Path("kit").rename("moved")
    monkeypatch.chdir("/")
    assert read_spec(f"{tmp_path}/moved/g.json").nodes["x"].use == f"{tmp_path}/moved/mine.py:mine"


def test_a_spec_reads_the_same_however_it_was_saved():
    text = outlined("tiered").model_dump_json(indent=1).replace('"compare"', '" Compare "')
    Path("g.json").write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert read_spec("g.json") == outlined("tiered")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not a graph spec"),
        ('{"nodes": {}, "edges": [], "colour": 1}', "colour"),
        ('{"version": 3, "nodes": {}, "edges": []}', "version"),
        ('{"nodes": {}, "edges": [{"source": "start", "target": "end"}]}', "no way to act"),
        (" " * 1_000_001, "too long"),
    ],
    ids=range(5),
)
def test_a_bad_spec_gets_one_line(text, reason):
    Path("g.json").write_text(text)
    with pytest.raises(UserError, match=reason) as refused:
        read_spec("g.json")
    assert "\n" not in str(refused.value)


def test_drawings_show_conditions_and_what_is_switched_off():
    spec = edited("tiered", Disable(name="delta"), SetEdge(source="compare", when="level_is_young"))
    assert "delta   -> compare   [disabled]" in as_text(spec)
    assert "explore -> end   [never reached]" in as_text(spec)
    assert "tools   -> end if acted, else plan" in as_text(spec)
    assert "-. acted .->" in as_mermaid(spec)
    assert as_mermaid(spec).count("->") == len(spec.edges)


@pytest.mark.parametrize(
    ("typed", "action"),
    [("action3", "ACTION3"), (" 6 ", "ACTION6"), ("Action6 12, 40", "ACTION6 12,40")],
)
def test_a_barred_action_may_be_typed_loosely(typed, action):
    assert hint_from(bar=typed).bar == action


@pytest.mark.parametrize("typed", ["", "RESET", "ACTION8", "ACTION6 64,0", "ACTION1 2,3"])
def test_a_bar_that_names_no_action_is_refused(typed):
    with pytest.raises(UserError):
        hint_from(bar=typed)


names = st.sampled_from([*outlined("tiered").nodes, "start", "end", "x", ""])
fields = st.one_of(
    st.fixed_dictionaries({"kind": st.sampled_from(["remove", "disable"]), "name": names}),
    st.fixed_dictionaries(
        {"kind": st.just("insert"), "name": names, "after": names, "node": names | st.text()}
    ),
    st.fixed_dictionaries(
        {"kind": st.just("edge"), "source": names, "target": names},
        optional={"when": st.sampled_from(["acted", "level_won"])},
    ),
    st.dictionaries(st.sampled_from(["kind", "name", "to"]), names | st.integers() | st.none()),
)


def after_each(edits):
    spec = outlined("tiered")
    for described in edits:
        with suppress(UserError):
            edit = edit_from(described)
            assert edit_from(json.loads(edit.model_dump_json())) == edit
            spec = edited(spec, edit)
            yield spec


def acts_and_ends(spec, young, won):
    """Walks a turn in which the first player acts, with no help from the checks."""
    name, acted = "start", False
    for _ in range(3 * len(spec.nodes) + 1):
        holds = {"": True, "acted": acted, "level_won": won, "level_is_young": young}
        name = next(edge.target for edge in spec.edges_from(name) if holds[edge.when])
        if name == "end":
            return acted
        acted |= spec.nodes[name].use in ("tools", "explore") and not spec.nodes[name].disabled
    return False


def test_any_edits_end_in_a_refusal_or_a_graph_whose_turns_act_and_end():
    accepted = set()

    @settings(derandomize=True, deadline=None, max_examples=120, database=None)
    @given(st.lists(fields, min_size=3, max_size=6))
    def holds(edits):
        for spec in after_each(edits):
            accepted.add(as_text(spec))
            assert all(acts_and_ends(spec, *facts) for facts in product([False, True], repeat=2))

    holds()
    assert len(accepted) >= 20
