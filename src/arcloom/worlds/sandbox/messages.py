"""What the kernel may say. A model's code can write anything to the pipe, so all is checked."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from arcloom.worlds.sandbox.inside.limits import (
    MAX_ACTIONS,
    MAX_PICTURE_SIDE,
    MAX_PICTURES,
    MAX_SOURCE,
    MAX_TEXT,
)

type Text = Annotated[str, Field(max_length=MAX_TEXT)]
type Small = Annotated[int, Field(ge=-(2**31), lt=2**31)]
type Side[T] = Annotated[list[T], Field(min_length=1, max_length=MAX_PICTURE_SIDE)]


class _Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class Picture(_Message):
    """Cells, and not an image: the harness draws them."""

    cells: Side[Side[Small]]
    corner: tuple[Small, Small]


class WantedStep(_Message):
    action: Annotated[int, Field(ge=0, le=7)]
    x: Small | None
    y: Small | None
    expect: Text


class Act(_Message):
    """The code asks for a batch, and waits for the answer."""

    kind: Literal["act"]
    steps: Annotated[list[WantedStep], Field(max_length=MAX_ACTIONS)]
    because: Text
    allow_noops: bool
    quiet: bool
    stop_at_news: bool


class Observe(_Message):
    """The code asks for a journal entry, and waits for the answer."""

    kind: Literal["observe"]
    text: Text
    status: Text
    shared: bool


class Proven(_Message):
    """A world model that predicted `steps` steps, some of them on `level`."""

    source: Annotated[str, Field(max_length=MAX_SOURCE)]
    level: Annotated[int, Field(ge=1, le=254)]
    steps: Small


class Done(_Message):
    """The end of the work on one request."""

    kind: Literal["done"]
    text: Text = ""
    miss: Text = ""
    """How a step differed from the world model."""
    pictures: Annotated[list[Picture], Field(max_length=MAX_PICTURES)] = []
    proven: Proven | None = None
    model_passes: bool = False
    watching: bool = False
    """Whether the kernel wants to hear of each step as it is played."""


type Message = Annotated[Act | Observe | Done, Field(discriminator="kind")]

read_message = TypeAdapter[Message](Message).validate_json
