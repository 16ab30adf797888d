"""Where and how the notebook will run: from flags, or `[tool.arcloom.bundle]` in pyproject.toml."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BaseModel, Field, StringConstraints, ValidationError, field_validator

from arcloom import starter
from arcloom.arena.errors import UserError
from arcloom.settings import Url

NO_USER = "YOUR_KAGGLE_NAME"
# Kaggle's names. Its command line reads them from the kernel's metadata, not from the notebook's.
ACCELERATORS = {"cpu": "", "t4": "NvidiaTeslaT4", "rtx6000": "NvidiaRtxPro6000"}
_SLUG = r"\w[\w.-]*"
_ACCELERATOR = f"(?i)^({'|'.join(ACCELERATORS)})$"
_FORMS = {
    "user": "a Kaggle account's name",
    "gateway": "a URL such as http://gateway:8001",
    "max_time": "a number of seconds",
    "accelerator": f"one of {', '.join(ACCELERATORS)}",
    "python": "3.12 or later, written as 3.13 or 3.12,3.13",
    "kaggle_model": "OWNER/SLUG/FRAMEWORK/VARIATION/VERSION",
    "dataset": "OWNER/SLUG",
}


class Project(NamedTuple):
    """The pyproject.toml that names the agent. It is empty where there is none."""

    folder: Path
    tables: dict[str, Any]

    @classmethod
    def find(cls) -> Self:
        for folder in (Path.cwd(), *Path.cwd().parents, starter.ROOT, *starter.ROOT.parents):
            if (file := folder / "pyproject.toml").is_file():
                tables = tomllib.loads(file.read_text(encoding="utf-8-sig"))
                if "arcloom" in tables.get("tool", {}):
                    return cls(folder, tables)
        return cls(Path.cwd(), {})


class Target(BaseModel, extra="forbid", str_strip_whitespace=True):
    """Each field is named as its flag."""

    user: str = Field(default=NO_USER, pattern=rf"^{_SLUG}$")
    gateway: Url = "http://gateway:8001"
    # Of Kaggle's nine hours. A quarter of an hour is left for its own start and end.
    max_time: float = Field(default=31_500, gt=0, allow_inf_nan=False)
    serve: str = ""
    accelerator: Annotated[str, StringConstraints(pattern=_ACCELERATOR, to_lower=True)] = "cpu"
    python: tuple[Annotated[str, Field(pattern=r"^3\.(1[2-9]|[2-9]\d)$")], ...] = ("3.12", "3.13")
    kaggle_model: tuple[Annotated[str, Field(pattern=rf"^({_SLUG}/){{4}}\d+$")], ...] = ()
    dataset: tuple[Annotated[str, Field(pattern=rf"^{_SLUG}/{_SLUG}$")], ...] = ()
    image: str = ""

    @field_validator("python", "kaggle_model", "dataset", mode="before")
    @classmethod
    def _listed(cls, given: object) -> object:
        return given.split(",") if isinstance(given, str) else given

    @classmethod
    def load(cls, project: Project, **flags: Any) -> Self:
        table = project.tables.get("tool", {}).get("arcloom", {}).get("bundle", {})
        flags = {name: value for name, value in flags.items() if value is not None}
        try:
            return cls(**{name.replace("-", "_"): value for name, value in table.items()} | flags)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            where = "--" if name in flags else "In [tool.arcloom.bundle], "
            form = f"should be {_FORMS.get(name, 'text')}" if name in cls.model_fields else None
            problem = form or f"is none of {', '.join(cls.model_fields).replace('_', '-')}"
            raise UserError(f"{where}{name.replace('_', '-')} {problem}.") from None
