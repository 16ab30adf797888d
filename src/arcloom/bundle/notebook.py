"""Writes the notebook, and the two files that Kaggle's command line pushes by."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

COMPETITION = "arc-prize-2026-arc-agi-3"
NOTEBOOK_FILE = "submission.ipynb"
# Kaggle's names. Its command line reads them from the kernel's metadata, not from the notebook's.
ACCELERATORS = {
    "cpu": "",
    "t4": "NvidiaTeslaT4",
    "p100": "NvidiaTeslaP100",
    "rtx6000": "NvidiaRtxPro6000",
}
INTRODUCTION = """\
# arcloom for ARC-AGI-3

Made by `arcloom bundle`. Saving it writes a placeholder submission and tries a few actions on a
bundled game. The competition's rerun plays every game that the gateway offers."""
SETTINGS_CELL = """\
import os

GATEWAY = os.environ.get("ARCLOOM_GATEWAY") or {gateway!r}
MAX_TIME = {max_time!r}  # Seconds, counted from the start of the last cell.
SERVE = {serve!r}  # A shell command that starts a model server, if any.
SETTINGS = {settings}"""


@dataclass(frozen=True)
class Target:
    """Where and how the notebook will run. `user` is a Kaggle account's name."""

    gateway: str
    max_time: float
    serve: str
    pythons: tuple[str, ...]
    accelerator: str
    user: str


def notebook(target: Target, variables: Mapping[str, str]) -> dict[str, Any]:
    lines = "".join(f"    {name!r}: {value!r},\n" for name, value in variables.items())
    code = {
        "settings": SETTINGS_CELL.format(**vars(target), settings=f"{{\n{lines}}}"),
        "launcher": Path(__file__).with_name("launcher.py").read_text(encoding="utf-8"),
        "main": "main(GATEWAY, MAX_TIME, SERVE, SETTINGS)",
    }
    unrun: dict[str, Any] = {"cell_type": "code", "execution_count": None, "outputs": []}
    cells = [{"id": "about", "cell_type": "markdown", "source": INTRODUCTION}]
    cells += [unrun | {"id": name, "source": source} for name, source in code.items()]
    return {
        "nbformat": 4,
        "nbformat_minor": 5,
        "metadata": {
            "kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"},
            "language_info": {"name": "python"},
            "kaggle": {
                "accelerator": ACCELERATORS[target.accelerator].replace("Nvidia", "nvidia")
                or "none",
                "isGpuEnabled": target.accelerator != "cpu",
                "isInternetEnabled": False,
                "language": "python",
                "sourceType": "notebook",
            },
        },
        "cells": [cell | {"metadata": {}} for cell in cells],
    }


def kernel_metadata(target: Target) -> dict[str, Any]:
    shape = ACCELERATORS[target.accelerator]
    return {
        "id": f"{target.user}/arcloom-submission",
        "title": "arcloom submission",
        "code_file": NOTEBOOK_FILE,
        "language": "python",
        "kernel_type": "notebook",
        "is_private": True,
        "enable_gpu": target.accelerator != "cpu",
        **({"machine_shape": shape} if shape else {}),
        "enable_internet": False,
        "dataset_sources": [dataset_metadata(target)["id"]],
        "competition_sources": [COMPETITION],
        "kernel_sources": [],
        "model_sources": [],
    }


def dataset_metadata(target: Target) -> dict[str, Any]:
    """Each wheel carries its own licence."""
    name = "arcloom-bundle"
    return {"id": f"{target.user}/{name}", "title": name, "licenses": [{"name": "other"}]}


def as_file(value: Any) -> bytes:
    return (json.dumps(value, indent=1) + "\n").encode()
