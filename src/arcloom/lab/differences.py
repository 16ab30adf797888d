"""What runs were given differently, by their records."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from arcloom.records.summary import Summary
from arcloom.settings import Settings

# These say where, how fast or how many games were played, and not how.
INCIDENTAL = frozenset(
    {"workers", "model_slots", "cache_tokens", "pace", "rate_limit", "tags", "keep_card", "watch"}
    | {"seed", "seeds", "games_dir", "environments_dir", "recordings_dir", "sandbox_found"}
    | {"max_cost", "max_tokens", "game_timeout", "node_timeout", "model_timeout", "model_patience"}
)
OF_THE_JOURNAL = frozenset({"journal", "fresh", "journal_mode"})

type Differences = dict[str, tuple[Any, ...]]
"""By name, the value in each run."""


def of_runs(runs: Sequence[Summary]) -> Differences:
    """Journals that differ count only if a player was given something from one."""
    read = any(play.read_journal for run in runs for play in run.plays)
    return _among(
        [
            _given(run.record)
            | {
                "journal": _journal(run) if read else "",
                "sandbox_found": run.sandbox,
                "live_hints": sum(play.live_hints for play in run.plays),
                "graph_versions": max([1, *(play.graph_versions for play in run.plays)]),
            }
            for run in runs
        ]
    )


def of_records(records: Sequence[Mapping[str, Any]]) -> Differences:
    return _among([_given(record) for record in records])


def _given(record: Mapping[str, Any]) -> dict[str, Any]:
    graph = record["graph"]
    edges = [" ".join(map(str, filter(None, edge.values()))) for edge in graph.get("edges", ())]
    # What a node can do follows from its code, and earlier releases didn't record it.
    nodes = {name: node | {"does": None} for name, node in graph.get("nodes", {}).items()}
    origin = next((play["origin"] for play in record["plays"]), None)
    return dict(record["settings"]) | {
        "code_version": record["code_version"],
        "graph": graph | {"nodes": nodes, "edges": edges, "prompts": None},
        "prompt": record["prompt_hashes"],  # These stand for the graph's.
        "file": record["files"],
        "forked_from": origin and "{run} {play} at step {step} {run_id}".format(**origin).strip(),
    }


def _journal(run: Summary) -> str:
    settings, found = run.record["settings"], run.record["journal"]
    if settings.get("fresh") or settings.get("journal_mode") == "off":
        return "cold"
    return f"warm ({found['fingerprint']})" if found and found["fingerprint"] else run.journal


def _among(runs: Sequence[Mapping[str, Any]]) -> Differences:
    has_files = all(run["file"] is not None for run in runs)
    flat = [dict(_flattened({**run, "file": run["file"] if has_files else None})) for run in runs]
    return {
        name: tuple(run.get(name) for run in flat)
        for name in sorted({name for run in flat for name in run})
        if any(_differs(name, flat[0], other) for other in flat[1:])
    }


def _differs(name: str, a: Mapping[str, Any], b: Mapping[str, Any]) -> bool:
    """What an older release didn't record is no difference, while it is left at its default."""
    if (name in a) == (name in b):
        return bool(a.get(name) != b.get(name))
    value, setting = a.get(name, b.get(name)), Settings.model_fields.get(name)
    if setting:
        return bool(value != setting.default)
    is_argument = name.startswith("model_arguments.")  # Where 0 and false mean something.
    return is_argument or (bool(value) and not name.startswith("prompt."))


def _flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
