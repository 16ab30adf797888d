"""The settings that shape the play of one game. A run's record keeps them all."""

from typing import Literal

from pydantic import Field

from arcloom.runtime.model_options import ModelOptions


class Options(ModelOptions):
    """`.env.example` says what each one does."""

    max_actions: int = Field(default=2_000, ge=1)
    competition: bool = False
    fallback: Literal["explorer", "none"] = "none"
    strict: bool = False
    keep_card: bool = False
    pace: float = Field(default=0.0, ge=0, le=60)
    watch: bool = False

    hints: str = ""
    require_predictions: bool = False
    palette: Literal["official", "contrast"] = "official"
    explorer_actions: int = Field(default=300, ge=1)
    trust: float = Field(default=1.0, ge=0.5, le=1.5)
    alertness: float = Field(default=1.0, ge=0.5, le=1.5)
    curiosity: float = Field(default=1.0, ge=0.5, le=1.5)
    adapt: bool = False

    sandbox: Literal["on", "files", "off", "unsafe"] = "on"
    python_timeout: float = Field(default=60.0, gt=0, le=600)
    python_memory: int = Field(default=2_048, ge=256)
    python_total_memory: int | None = Field(default=None, ge=256)
