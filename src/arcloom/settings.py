"""Every setting: from arguments, the environment, then `.env`. `.env.example` explains them."""

import os
import re
from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from dotenv import dotenv_values
from dotenv.parser import parse_stream
from pydantic import (
    AfterValidator,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    field_serializer,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError

from arcloom.arena.errors import UserError
from arcloom.redaction import public_part, redacted, secret_variables, secrets_in
from arcloom.runtime.budget import NO_CAP
from arcloom.runtime.options import Options

# One or two slips in a name pass this, and other programs' variables don't.
SLIP_LIKENESS = 0.85
ENV_FILE = Path(".env")
_NAME = re.compile(r"[A-Za-z_][\w.-]*")
# In much of the world 100.000 is a hundred thousand.
AMBIGUOUS_NUMBER = re.compile(r"\s*[1-9]\d{0,2}(\.\d{3})+\s*")
# Read by a Kaggle bundle's notebook, and by the tests.
_NOT_SETTINGS = re.compile(r"ARCLOOM_(BUNDLE|GATEWAY|TEST_\w+)")
_WORDS = (
    "operation_mode",
    "journal_mode",
    "fallback",
    "sandbox",
    "palette",
    "openai_api",
    "effort",
)


def _check_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("should be a URL such as http://127.0.0.1:8000")
    if "@" in parts.netloc or parts.query:
        raise ValueError("is kept in the run's record, so it can't hold a password or a query")
    return url.rstrip("/")


def _check_key(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()):
        raise ValueError("holds a character that no key has; paste it again")
    return SecretStr(text)


def _expanded(path: Path) -> Path:
    """No shell reads `.env`, so `~` arrives as typed."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib's raises for an unknown user)


type Place = Annotated[Path, AfterValidator(_expanded)]
type Url = Annotated[str, AfterValidator(_check_url)]
type Key = Annotated[SecretStr, AfterValidator(_check_key)]


class Settings(Options, BaseSettings):
    """A field marked `exclude` stays out of the run's record."""

    model_config = SettingsConfigDict(
        env_prefix="ARCLOOM_",
        env_file=ENV_FILE,
        env_file_encoding="utf-8-sig",
        env_ignore_empty=True,
        extra="ignore",
        allow_inf_nan=False,
        validate_by_name=True,
        str_strip_whitespace=True,
    )

    home: Place = Field(default=Path(".arcloom"), exclude=True)
    journal: SecretStr | None = Field(default=None, exclude=True)
    journal_mode: Literal["write", "read", "off"] = "write"
    fresh: bool = False
    disguise: bool = False

    games_dir: Place | None = None
    api: Url | None = None
    arc_api_key: Key | None = Field(default=None, alias="ARC_API_KEY", exclude=True)
    arc_base_url: Url | None = Field(default=None, alias="ARC_BASE_URL")
    environments_dir: Place = Field(default=Path("environment_files"), alias="ENVIRONMENTS_DIR")
    recordings_dir: Place = Field(default=Path("recordings"), alias="RECORDINGS_DIR")
    operation_mode: Literal["normal", "offline", "online", "competition"] = Field(
        default="normal", alias="OPERATION_MODE"
    )
    rate_limit: int | None = Field(default=None, ge=1)
    tags: str = ""

    model: str | None = None
    role_models: dict[str, str] = {}
    effort: str | None = None
    openai_api_key: Key | None = Field(default=None, alias="OPENAI_API_KEY", exclude=True)
    openai_base_url: Url | None = Field(default=None, alias="OPENAI_BASE_URL")
    openai_api: Literal["chat", "responses"] | None = None
    model_arguments: dict[str, Any] = Field(default={}, repr=False)

    graph: str | None = None
    player: str | None = None
    perceiver: str | None = None
    hints_file: Place | None = None

    level: int = Field(default=1, ge=1)
    seed: int = Field(default=0, ge=0)
    seeds: int = Field(default=1, ge=1, le=1_000)
    workers: int | None = Field(default=None, ge=1)
    ray: str | None = Field(default=None, exclude=True)
    model_slots: int | None = Field(default=None, ge=1)
    max_tokens: int | None = Field(default=None, ge=1)
    max_cost: float | None = Field(default=None, gt=0)
    max_time: float | None = Field(default=None, gt=0)
    max_level_actions: int | None = Field(default=None, ge=1)
    max_game_tokens: int | None = Field(default=None, ge=1)
    max_game_output_tokens: int | None = Field(default=None, ge=1)
    max_game_cost: float | None = Field(default=None, gt=0)
    max_game_time: float | None = Field(default=None, gt=0)
    game_timeout: float = Field(default=30.0, gt=0)
    node_timeout: float = Field(default=300.0, gt=0)
    cache_tokens: int | None = Field(default=None, ge=1)

    @field_validator(*_WORDS, mode="before")
    @classmethod
    def _in_any_case(cls, word: object) -> object:
        return word.strip().lower() if isinstance(word, str) else word

    @field_validator("*", mode="before")
    @classmethod
    def _unambiguous(cls, value: object, info: ValidationInfo) -> object:
        name = info.field_name or ""
        is_whole = cls.model_fields[name].annotation in (int, int | None)
        is_large = is_whole or name.startswith("max_") or name.endswith(("_timeout", "_patience"))
        if is_large and isinstance(value, str) and AMBIGUOUS_NUMBER.fullmatch(value):
            raise ValueError("can be read in two ways: write it with no separator of thousands")
        return value

    @field_validator("max_cost", mode="wrap")
    @classmethod
    def _or_none(cls, value: object, checked: ValidatorFunctionWrapHandler) -> Any:
        is_lifted = isinstance(value, str) and value.strip().lower() == "none"
        return NO_CAP if is_lifted else checked(value)

    @field_serializer("max_cost")
    def _as_typed(self, dollars: float | None) -> float | str | None:
        return "none" if dollars == NO_CAP else dollars

    @field_serializer("model_arguments")
    def _without_secrets(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return public_part(arguments)

    @classmethod
    def load(cls, **given: Any) -> Self:
        """An argument that is None counts as not given. A bad value is a UserError."""
        if unknown := given.keys() - cls.model_fields.keys():
            raise _no_such_setting(min(unknown), cls.model_fields)
        given = {name: value for name, value in given.items() if value is not None}
        try:
            _check_env_file()
            cls._check_variables()
            return cls(**given)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0]).lower()
            where = f"--{name.replace('_', '-')}" if name in given else cls.variable(name)
            message = problem["msg"].removeprefix("Value error, ").removeprefix("Input ")
            raise UserError(f"{where} {message}.") from None
        except SettingsError as error:
            name = str(error).split('"')[1]
            raise UserError(f"{cls.variable(name)} should be a JSON object.") from None
        except (OSError, UnicodeError) as error:
            raise UserError(f"Can't read .env as UTF-8 text: {error}.") from None

    @classmethod
    def _check_variables(cls) -> None:
        """A slip in ARCLOOM_MAX_COST would otherwise lift the cap without a word."""
        known = set(map(cls.variable, cls.model_fields))
        given = {name.upper() for name in (*os.environ, *env_file_values())}
        for name in sorted(given - known):
            if name.startswith("ARCLOOM_") and not _NOT_SETTINGS.fullmatch(name):
                raise _no_such_setting(name, known)

    @classmethod
    def variable(cls, name: str) -> str:
        """The environment variable for the setting `name`."""
        return cls.model_fields[name].alias or f"ARCLOOM_{name.upper()}"

    @property
    def journal_location(self) -> str:
        return os.path.expanduser(reveal(self.journal)) or str(self.home / "journal.db")  # noqa: PTH111

    def redact(self, text: str) -> str:
        """`text` without our keys, or any secret of the environment or `.env`."""
        keys = [reveal(self.arc_api_key), reveal(self.openai_api_key), reveal(self.journal)]
        keys += secrets_in(self.model_arguments)
        keys += [secret for _, secret in secret_variables(os.environ, env_file_values())]
        return redacted(text, keys)


def reveal(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""


def env_file_values() -> dict[str, str]:
    values = dotenv_values(ENV_FILE, encoding="utf-8-sig")
    return {name: value for name, value in values.items() if value}


def _no_such_setting(name: str, known: Iterable[str]) -> UserError:
    near = get_close_matches(name, known, 1, SLIP_LIKENESS)
    advice = f"Did you mean {near[0]}?" if near else "See .env.example."
    return UserError(f"There is no setting {name!r}. {advice}")


def _check_env_file() -> None:
    """The library skips a line that it can't read, and that line may be the cap on spending."""
    if not ENV_FILE.is_file():
        return
    with ENV_FILE.open(encoding="utf-8-sig") as file:
        for line in parse_stream(file):
            if line.error or (line.key and (line.value is None or not _NAME.fullmatch(line.key))):
                text = line.original.string
                number = line.original.line + text[: len(text) - len(text.lstrip())].count("\n")
                raise UserError(f"Line {number} of .env is not NAME=VALUE. Mend or remove it.")
