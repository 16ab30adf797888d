"""A spec as text or as Mermaid."""

from textwrap import shorten

from arcloom.rewiring.spec.checks import reachable
from arcloom.rewiring.spec.schema import END, Edge, GraphSpec, is_reference

QUESTION_WIDTH = 70


def as_text(spec: GraphSpec) -> str:
    """A line for each node, with where it leads and what it runs."""
    names = spec.in_order()
    width = max(map(len, names))
    lines = []
    for name in names:
        notes = f"   [{'; '.join(found)}]" if (found := _notes(spec, name)) else ""
        lines.append(f"{name:<{width}} -> {_ways(spec, name)}{notes}")
    details = {
        "source": [spec.source] if is_reference(spec.source) else [],
        "tools": spec.tools,
        "vetoes": spec.vetoes,
        "perceiver": [spec.perceiver] if spec.perceiver else [],
        "models": [f"{role}={model}" for role, model in spec.models.items()],
        "prompts": [*spec.prompts, *(f"{name}={path}" for name, path in spec.prompt_files.items())],
    }
    listed = [f"{title}: {', '.join(items)}" for title, items in details.items() if items]
    return "\n".join([*lines, *([""] if listed else []), *listed])


def as_mermaid(spec: GraphSpec) -> str:
    """Ids are numbered, because `end` and other likely names are Mermaid's keywords."""
    names = [*spec.in_order(), END]
    ids = {name: f"n{number}" for number, name in enumerate(names)}
    lines = ["flowchart LR"]
    for name in names:
        node = spec.nodes.get(name)
        if node is None:
            lines.append(f'{ids[name]}(["{name}"])')
        else:
            label = f'"{name} (disabled)"' if node.disabled else f'"{name}"'
            lines.append(f"{ids[name]}[/{label}/]" if node.asks else f"{ids[name]}[{label}]")
    for edge in sorted(spec.likely_edges(), key=lambda edge: names.index(edge.source)):
        arrow = f"-. {_label(edge)} .->" if edge.when else "-->"
        lines.append(f"{ids[edge.source]} {arrow} {ids[edge.target]}")
    return "\n    ".join(lines)


def _ways(spec: GraphSpec, name: str) -> str:
    """Such as `end if acted, else plan`, `a and b`, or `plan or tools by judge`."""
    edges, likely = spec.edges_from(name), spec.likely_edges()
    first = [f"{edge.target} if {_label(edge)}" for edge in edges if edge.when and not edge.answer]
    together = [edge.target + " (joins)" * edge.waits for edge in edges if not edge.when]
    for label in dict.fromkeys(edge.when for edge in edges if edge.answer):
        routed = [edge for edge in edges if edge.answer and edge.when == label]
        choices = [*{e.target: 0 for e in routed if e in likely}, *["any node"] * routed[0].guessed]
        together.append(f"{' or '.join(choices)} by {label}")
    return ", else ".join([*first, " and ".join(together)])


def _label(edge: Edge) -> str:
    return edge.when.rpartition(":")[2]


def _notes(spec: GraphSpec, name: str) -> list[str]:
    if not (node := spec.nodes.get(name)):
        return []
    notes = {
        node.use: node.use not in ("", name) and not node.part,
        f"asks: {shorten(node.prompt, QUESTION_WIDTH, placeholder='...')}": bool(node.prompt),
        "acts": node.acts,
        "disabled": node.disabled,
        "never reached": name not in reachable(spec) and not is_reference(spec.source),
    }
    return [note for note, applies in notes.items() if applies]
