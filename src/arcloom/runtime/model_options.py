"""The settings that shape a game's requests to its models."""

from pydantic import BaseModel, Field

USUAL_WINDOW = 128_000
SMALLEST_WINDOW = 4_000


class ModelOptions(BaseModel):
    """`.env.example` says what each one does."""

    context_window: int = Field(default=USUAL_WINDOW, ge=SMALLEST_WINDOW)
    max_pictures: int = Field(default=60, ge=0)
    model_timeout: float = Field(default=300.0, gt=0)
    model_patience: float | None = Field(default=None, ge=0)
    temperature: float | None = Field(default=None, ge=0, le=2)
    top_p: float | None = Field(default=None, gt=0, le=1)
    model_seed: int | None = Field(default=None, ge=0)
    max_reply_tokens: int | None = Field(default=None, ge=16)
    service_tier: str | None = None
    stream: bool = True
    price_input: float | None = Field(default=None, ge=0)
    price_cached: float | None = Field(default=None, ge=0)
    price_cache_write: float | None = Field(default=None, ge=0)
    price_output: float | None = Field(default=None, ge=0)
