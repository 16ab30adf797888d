"""The versions of one game's graph, as its log has them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from arcloom.log.events import GraphVersion
from arcloom.log.game_log import GameLog
from arcloom.rewiring.spec.references import sources_for, split
from arcloom.rewiring.spec.schema import GraphSpec

# Who made a version, where it was not a person.
UNDO = "undo"
ROLLBACK = "rollback"
FALLBACK = "fallback"
RESUME = "resume"
WATCH = "watch"
SUPERVISOR = "supervisor"
# Like the first, these are no live edit, so nothing is rolled back past them.
BEGINNINGS = (RESUME, FALLBACK, "fork")

FIRST_REASON = "The run's first graph."


@dataclass(frozen=True, slots=True)
class Version:
    """`sources` is the text of the user's files, so a version outlives changes to them.

    Two are equal if they are the same graph, whoever made them and when.
    """

    spec: GraphSpec
    sources: dict[str, str]
    reason: str = field(default="", compare=False)
    by: str = field(default="user", compare=False)
    number: int = field(default=0, compare=False)
    step: int = field(default=0, compare=False)
    """The newest step when it came into force."""

    @classmethod
    def first(cls, spec: GraphSpec) -> "Version":
        """With its files as they are on the disk."""
        return cls(spec, sources_for(spec, {}), FIRST_REASON)

    def event(self, number: int) -> GraphVersion:
        spec, reason, by = self.spec.model_dump(mode="json"), self.reason, self.by
        return GraphVersion(version=number, spec=spec, reason=reason, by=by, sources=self.sources)

    @property
    def agent_files(self) -> dict[str, str]:
        """The modules of the five folders that were saved under `--watch`."""
        named = {split(reference)[0] for reference in self.spec.references()}
        return {path: text for path, text in self.sources.items() if path not in named}

    def with_spec(self, spec: GraphSpec, afresh: Collection[str] = ()) -> "Version":
        """Files keep their text, but for those to be read `afresh`."""
        kept = {path: text for path, text in self.sources.items() if path not in afresh}
        return replace(self, spec=spec, sources=self.agent_files | sources_for(spec, kept))

    @property
    def prompts(self) -> dict[str, str]:
        """The text that replaces shipped templates, by name."""
        files = self.spec.prompt_files
        return self.spec.prompts | {
            name: self.sources.get(path, "") for name, path in files.items()
        }


def read_versions(log: GameLog, *, newest_only: bool = False) -> list[Version]:
    """Oldest first. None until the game has begun."""
    found = filter(None, [log.latest(GraphVersion)]) if newest_only else log.events(GraphVersion)
    return [
        Version(GraphSpec(**e.spec), e.sources, e.reason, e.by, e.version, logged.step)
        for logged in found
        for e in [logged.event]
    ]


def lineage(versions: Sequence[Version]) -> list[Version]:
    """The versions that led to the newest, without those that were taken back."""
    kept: list[Version] = []
    for version in versions:
        if version.by in (UNDO, ROLLBACK, RESUME) and version in kept:
            while kept[-1] != version:
                kept.pop()
        else:
            kept.append(version)
    return kept
