"""What the kernel may say. A model's code can write anything to the pipe, so all is checked."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

MAX_PICTURES = 4
MAX_TEXT = 4_000
MAX_SOURCE = 100_000

type Text = Annotated[str, Field(max_length=MAX_TEXT)]
type Small = Annotated[int, Field(ge=-(2**31), lt=2**31)]


class _Message(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)


class Picture(_Message):
    """Cells, and not an image: the harness draws them."""

    cells: list[list[Small]]
    corner: tuple[Small, Small]


class WantedStep(_Message):
    action: Annotated[int, Field(ge=0, le=7)]
    x: Small | None
    y: Small | None
    expect: Text


class Act(_Message):
    """The code asks for a batch, and waits for the answer."""

    kind: Literal["act"]
    steps: list[WantedStep]
    because: Text
    allow_noops: bool


class Done(_Message):
    """The end of the work on one request."""

    kind: Literal["done"]
    text: Text = ""
    miss: Text = ""
    """How a step differed from the world model."""
    pictures: Annotated[list[Picture], Field(max_length=MAX_PICTURES)] = []
    watching: bool = False
    """Whether the kernel wants to hear of each step as it is played."""


read_message = TypeAdapter[Act | Done](
    Annotated[Act | Done, Field(discriminator="kind")]
).validate_json
