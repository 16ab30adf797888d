"""Decides which of the user's files and settings go into a bundle, and keeps keys out of it."""

import json
import os
from collections.abc import Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path

from dotenv import dotenv_values

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.bundle.imports import imported_names, is_agents, located, published_as, whole_of
from arcloom.bundle.launcher import JOURNAL_FILE
from arcloom.journal.entries import Filter
from arcloom.journal.exchange import as_lines, exported
from arcloom.journal.stores import open_journal
from arcloom.models.providers import SEAT
from arcloom.project.library import files_under
from arcloom.redaction import secret_variables
from arcloom.rewiring.spec.references import split
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.launch import TIMED_ACTIONS, spec_for
from arcloom.settings import Settings

GRAPH_FILE = "arcloom-graph.json"
# These say where games are, or what this machine does; or the bundle has its own way to say them.
LEFT_BEHIND = frozenset(
    {"games_dir", "api", "arc_base_url", "environments_dir", "recordings_dir", "operation_mode"}
    | {"rate_limit", "seeds", "level", "watch", "pace", "competition", "max_time", "ray"}
    | {"graph", "player", "perceiver", "hints_file"}
)
PRIVATE_NAMES = (".env", ".env.*", "*.env", "kaggle.json", "access_token", "*.pem", "*.key")
RUN_NAMES = ("run.json", "log.db*", "journal.db*", "*.recording.jsonl")
# Real keys are longer. Shorter values are stand-ins such as "not-needed", which prose may hold.
SHORTEST_SECRET = 16


class Contents:
    """`files` are by their paths in the notebook's working folder."""

    def __init__(
        self, settings: Settings, included: Sequence[Path], *, journal: bool = False
    ) -> None:
        self.files: dict[str, bytes] = {}
        self.packages: set[str] = set()
        """Those that the files import, which need wheels."""
        self.missing: dict[str, Path] = {}
        """The modules that aren't to be found, each with a file that imports it."""
        spec = spec_for(settings)
        if not spec.roles() and not spec.references():  # Nothing in it can ask a model.
            spec = spec.but(models={})
        _check_models(spec, settings)
        packed = spec.with_references(self._reference)
        self.files[GRAPH_FILE] = packed.model_dump_json(indent=1).encode()
        for path in included:
            self._add(path)
        if journal:
            self.files[JOURNAL_FILE] = _journal(settings)
        for file in (file for name in starter.FOLDERS for file in files_under(starter.ROOT / name)):
            for module in {*imported_names(file)} - {*starter.FOLDERS}:
                self._add_module(module, file, starter.ROOT)
        kept = settings.model_fields_set - LEFT_BEHIND
        if not spec.models:
            # Or the notebook would wait for a server that nothing asks.
            kept -= {"openai_base_url", "model", "role_models"}
        self.variables = {
            "ARCLOOM_GRAPH": GRAPH_FILE,
            "ARCLOOM_MAX_ACTIONS": str(TIMED_ACTIONS),
        } | {
            Settings.variable(name): value if isinstance(value, str) else json.dumps(value)
            for name, value in settings.model_dump(mode="json", include=kept).items()
        }
        if settings.hints_file:
            self.variables["ARCLOOM_HINTS_FILE"] = self._add(settings.hints_file)

    def _reference(self, reference: str) -> str:
        """Pack the file of `FILE.py:function` or a prompt, and name it as it will be found."""
        path, function = split(reference)
        self._add(whole := whole_of(file := Path(path).absolute()))
        return file.relative_to(whole.parent).as_posix() + (f":{function}" if function else "")

    def _add(self, path: Path, beside: Path | None = None) -> str:
        """A file or a folder, with what it imports. Imports are also looked for `beside` it."""
        path = Path(os.path.abspath(path.expanduser()))  # noqa: PTH100 (a link keeps its name)
        for file in files_under(path):
            name = file.relative_to(path.parent).as_posix()
            _check_name(file.resolve().name, str(file))
            try:
                content = file.read_bytes()
            except OSError as error:
                raise UserError(f"Can't pack {file}: {error.strerror}.") from error
            if name not in self.files:
                self.files[name] = content
                for module in imported_names(file):
                    self._add_module(module, file, beside or path.parent)
            elif self.files[name] != content:
                raise UserError(f"Two of the files to pack are named {name}. Rename one.")
        return path.name

    def _add_module(self, module: str, importer: Path, beside: Path) -> None:
        if module in starter.FOLDERS:  # The user may have a package of that name too.
            for path in located(module, beside):
                if not is_agents(path) and (path.is_file() or any(path.glob("*.py"))):
                    self._add(path, beside)
        elif packages := published_as(module):
            self.packages.update(packages)
        elif paths := located(module, beside):
            for path in paths:
                self._add(path, beside)
        else:
            self.missing.setdefault(module, importer)


def _journal(settings: Settings) -> bytes:
    if settings.fresh or settings.journal_mode == "off":
        raise UserError("With ARCLOOM_FRESH or ARCLOOM_JOURNAL_MODE=off no game reads the journal.")
    with open_journal(settings.journal_location) as journal:
        if not (entries := journal.read(exported, Filter())):
            raise UserError("The journal is empty. Check ARCLOOM_HOME, or drop --journal.")
        return as_lines(entries).encode()


def check_public(files: Mapping[str, bytes], project: Path) -> None:
    """Refuse a file that holds keys or a run, or in which a key of yours has been pasted."""
    sources = [dotenv_values(at / ".env", encoding="utf-8-sig") for at in (project, Path())]
    secrets = list(secret_variables(os.environ, *sources))
    for path, content in files.items():
        _check_name(Path(path).name, path)
        for variable, secret in secrets:
            if len(secret) >= SHORTEST_SECRET and os.fsencode(secret) in content:
                raise UserError(f"{path} holds the value of {variable}. Take it out.")


def _check_name(name: str, path: str) -> None:
    is_private = any(fnmatch(name.lower(), pattern) for pattern in PRIVATE_NAMES + RUN_NAMES)
    if is_private and name != ".env.example":
        raise UserError(f"A bundle holds no keys and no runs, so it can't hold {path}. Move it.")


def _check_models(spec: GraphSpec, settings: Settings) -> None:
    if not all(map(spec.model_for, spec.roles())):
        raise UserError(f"The {spec.name} graph needs a model: give --model PROVIDER:NAME.")
    for model in spec.models.values():
        if model == SEAT or (model.lower().startswith("openai:") and not settings.openai_base_url):
            raise UserError(
                f"A rerun has no internet, so it can't reach {model}. Set OPENAI_BASE_URL to a "
                "server that --serve starts, or give --graph explorer."
            )
