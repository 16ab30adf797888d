"""`--watch`: notices when a file that the graph rests on is saved."""

from contextlib import suppress
from pathlib import Path

from arcloom.rewiring.edits import SetPrompt
from arcloom.rewiring.live import LiveGraph
from arcloom.rewiring.spec.derivation import reloaded
from arcloom.rewiring.spec.references import differs
from arcloom.rewiring.spec.versions import Version
from arcloom.runtime.prompts import FOLDER


class Watch:
    """It watches the user's files, and each template in `prompts/` that none replaces."""

    def __init__(self, graph: LiveGraph) -> None:
        self._graph = graph
        self._templates = {str(FOLDER / f"{name}.md"): name for name in graph.shipped}
        self._stamps: dict[str, tuple[int, int]] = {}

    def changed(self) -> list[str]:
        """Each save is reported once, so that a refusal or an undo isn't fought over."""
        now = self._graph.now
        shipped = {
            path: self._graph.shipped[name]
            for path, name in self._templates.items()
            if name not in now.prompts
        }
        changed = []
        for path, in_force in (shipped | now.sources).items():
            # An editor may remove or empty a file for an instant while saving it.
            with suppress(OSError):
                status = Path(path).stat()
                stamp = (status.st_mtime_ns, status.st_size)
                if status.st_size and self._stamps.get(path) != stamp:
                    self._stamps[path] = stamp
                    if differs(path, in_force):
                        changed.append(path)
        return changed

    def reloaded(self, path: str) -> Version:
        """The graph in force, with this file as it is now."""
        now = self._graph.now
        spec = now.spec
        if path not in now.sources:
            spec = SetPrompt(name=self._templates[path], file=path).apply(spec)
            path = spec.prompt_files[self._templates[path]]
        return reloaded(Version(spec, now.sources), path)
