"""Finds and fills the templates. A prompt's name is its path here, without `.md`."""

import hashlib
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from arena.errors import UserError

FOLDER = Path(__file__).parent

# Sandboxed, because a prompt can be edited from a web page and must never run code.
_JINJA = ImmutableSandboxedEnvironment(
    undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


def shipped_prompts() -> dict[str, str]:
    """The text of each template in this folder, by name."""
    return {
        path.relative_to(FOLDER).with_suffix("").as_posix(): path.read_text(encoding="utf-8-sig")
        for path in sorted(FOLDER.rglob("*.md"))
    }


class Prompts:
    """The shipped templates, with `overrides` in place of some."""

    def __init__(self, overrides: Mapping[str, str] | None = None) -> None:
        self.texts = shipped_prompts()
        for name, text in (overrides or {}).items():
            self._check(name, text)
            self.texts[name] = text

    def render(self, name: str, /, **values: Any) -> str:
        return _compile(self.texts[name]).render(values).strip()

    def hashes(self) -> dict[str, str]:
        return {
            name: hashlib.sha256(text.encode()).hexdigest()[:12]
            for name, text in self.texts.items()
        }

    def _check(self, name: str, text: str) -> None:
        if name not in self.texts:
            raise UserError(f"There is no prompt {name!r}. There are: {', '.join(self.texts)}.")
        try:
            used = meta.find_undeclared_variables(_JINJA.parse(text))
            _compile(text)
        except TemplateError as error:
            raise UserError(f"The prompt {name!r} is not a valid template: {error}") from error
        given = meta.find_undeclared_variables(_JINJA.parse(self.texts[name]))
        if unknown := used - given:
            raise UserError(
                f"The prompt {name!r} uses {', '.join(sorted(unknown))}, "
                f"but is given {', '.join(sorted(given)) or 'no values'}."
            )


@lru_cache(maxsize=256)
def _compile(text: str) -> Template:
    return _JINJA.from_string(text)
