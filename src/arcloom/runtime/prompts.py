"""Finds and fills the templates. A prompt's name is its path here, without `.md`."""

import hashlib
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateError, TemplateSyntaxError, meta
from jinja2.sandbox import ImmutableSandboxedEnvironment

from arcloom import starter
from arcloom.arena.errors import UserError

FOLDER = starter.ROOT / "prompts"
_PLAIN = "For plain text, use arcloom.verbatim(text), or put it between {% raw %} and {% endraw %}."

# Sandboxed, because a prompt can be edited from a web page and must never run code.
_JINJA = ImmutableSandboxedEnvironment(
    undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
)


class PromptFault(Exception):
    """A template failed as it was filled."""

    def __init__(self, name: str, error: Exception) -> None:
        said = f"{type(error).__name__}: {str(error).rstrip('.')}"
        super().__init__(f"The prompt {name} raised {said}.")
        self.name = name


def verbatim(text: str) -> str:
    """A template that reads as `text`, whatever braces that holds."""
    return re.sub(r"\{(?=[{%#])", "{{ '{' }}", text)


def shipped_prompts() -> dict[str, str]:
    """The text of each template in this folder, by name."""
    return {
        path.relative_to(FOLDER).with_suffix("").as_posix(): path.read_text(encoding="utf-8-sig")
        for path in sorted(FOLDER.rglob("*.md"))
    }


def check_shipped_prompts() -> None:
    """Some are first filled hours into a game."""
    for name, text in shipped_prompts().items():
        try:
            _JINJA.parse(text)
        except TemplateSyntaxError as error:
            problem = str(error.message).rstrip(".")
            raise UserError(f"Line {error.lineno} of prompts/{name}.md: {problem}.") from error


class Prompts:
    """The shipped templates, with `overrides` in place of some.

    `prompt_set` names a folder here, whose files stand in for the templates of the same file name.
    """

    def __init__(
        self,
        overrides: Mapping[str, str] | None = None,
        prompt_set: str = "",
        shipped: Mapping[str, str] | None = None,
    ) -> None:
        self.texts, overrides = dict(shipped or shipped_prompts()), overrides or {}
        if prompt_set and not any(name.startswith(f"{prompt_set}/") for name in self.texts):
            raise UserError(f"There is no folder {prompt_set!r} among the prompts.")
        for name, text in overrides.items():
            self._check(name, text)
        self.texts |= overrides
        for name in self.texts.keys() - overrides.keys() if prompt_set else ():
            in_set = f"{prompt_set}/{name.removeprefix('tools/')}"
            self.texts[name] = self.texts.get(in_set, self.texts[name])

    def render(self, name: str, /, **values: Any) -> str:
        try:
            text = self.texts[name]
            return _compile(text).render(values).strip() if values else _filled_once(text)
        except Exception as error:
            raise PromptFault(name, error) from error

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
            problem = f"is not a valid template: {str(error).rstrip('.')}"
            raise UserError(f"The prompt {name!r} {problem}. {_PLAIN}") from error
        given = meta.find_undeclared_variables(_JINJA.parse(self.texts[name]))
        if unknown := used - given:
            raise UserError(
                f"The prompt {name!r} uses {', '.join(sorted(unknown))}, "
                f"but is given {', '.join(sorted(given)) or 'no values'}. {_PLAIN}"
            )


@lru_cache(maxsize=256)
def _compile(text: str) -> Template:
    return _JINJA.from_string(text)


@lru_cache(maxsize=256)
def _filled_once(text: str) -> str:
    """The tools' descriptions take no values, and every request needs them all."""
    return _compile(text).render().strip()
