"""`--watch`: notices when a file that the graph rests on is saved."""

from contextlib import suppress
from pathlib import Path

from arcloom import starter
from arcloom.rewiring.edits import SetPrompt
from arcloom.rewiring.live import LiveGraph
from arcloom.rewiring.spec.derivation import reloaded
from arcloom.rewiring.spec.references import differs, read_text
from arcloom.rewiring.spec.versions import Version
from arcloom.runtime.prompts import FOLDER


class Watch:
    """It watches the user's files, the agent's, and each template that none replaces."""

    def __init__(self, graph: LiveGraph) -> None:
        self._graph = graph
        self._templates = {str(FOLDER / f"{name}.md"): name for name in graph.shipped}
        self._stamps: dict[str, tuple[int, int]] = {}
        self._saved: set[str] = set()

    def changed(self) -> list[list[str]]:
        """Each save is reported once, so that a refusal or an undo isn't fought over.

        The agent's modules need one another, so all that were saved are taken together.
        """
        now, templates = self._graph.now, self._templates.items()
        shipped = {path: self._graph.shipped[n] for path, n in templates if n not in now.prompts}
        changed, agents = [], starter.first_texts()
        for path, in_force in (shipped | agents | now.sources).items():
            # An editor may remove or empty a file for an instant while saving it.
            with suppress(OSError):
                status = Path(path).stat()
                stamp = (status.st_mtime_ns, status.st_size)
                if status.st_size and self._stamps.get(path) != stamp:
                    self._stamps[path] = stamp
                    if differs(path, in_force):
                        changed.append(path)
        modules = [path for path in changed if path in agents]
        self._saved.update(modules)
        together = [[*modules, *sorted(self._saved.difference(modules))]] if modules else []
        return [*together, *([path] for path in changed if path not in modules)]

    def reloaded(self, paths: list[str]) -> Version:
        """The graph in force, with these files as they are now."""
        now = self._graph.now
        if (name := self._templates.get(paths[0])) and paths[0] not in now.sources:
            return now.with_spec(SetPrompt(name=name, file=paths[0]).apply(now.spec))
        with self._graph.agent_of(now.sources | {path: read_text(path) for path in paths}):
            return reloaded(now, *paths)
