"""Writes the notebook, and the two files that Kaggle's command line pushes by."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arcloom.bundle.target import ACCELERATORS, Target

COMPETITION = "arc-prize-2026-arc-agi-3"
NOTEBOOK_FILE = "submission.ipynb"
INTRODUCTION = """\
# arcloom for ARC-AGI-3

Made by `arcloom bundle`. Saving it rehearses on a bundled game, and writes a placeholder submission
if that passes. The competition's rerun plays every game that the gateway offers."""
SETTINGS_CELL = """\
import os

GATEWAY = os.environ.get("ARCLOOM_GATEWAY") or {gateway!r}
MAX_TIME = {max_time!r}  # Seconds, counted from the start of the last cell.
SERVE = {serve!r}  # A shell command that starts a model server, if any.
INPUTS = {inputs!r}  # That command gets the folder of each as a variable.
SETTINGS = {settings}"""


def notebook(target: Target, variables: Mapping[str, str]) -> dict[str, Any]:
    lines = "".join(f"    {name!r}: {value!r},\n" for name, value in variables.items())
    inputs = {
        f"{kind}{number if number > 1 else ''}": source
        for kind, sources in (("MODEL", target.kaggle_model), ("DATASET", target.dataset))
        for number, source in enumerate(sources, 1)
    }
    code = {
        "settings": SETTINGS_CELL.format(**vars(target), inputs=inputs, settings=f"{{\n{lines}}}"),
        "launcher": Path(__file__).with_name("launcher.py").read_text(encoding="utf-8"),
        "main": "main(GATEWAY, MAX_TIME, SERVE, INPUTS, SETTINGS)",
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
        **({"docker_image": target.image} if target.image else {}),
        "enable_internet": False,
        "dataset_sources": [dataset_metadata(target)["id"], *target.dataset],
        "competition_sources": [COMPETITION],
        "kernel_sources": [],
        "model_sources": list(target.kaggle_model),
    }


def dataset_metadata(target: Target) -> dict[str, Any]:
    """Each wheel carries its own licence."""
    name = "arcloom-bundle"
    return {"id": f"{target.user}/{name}", "title": name, "licenses": [{"name": "other"}]}


def as_file(value: Any) -> bytes:
    return (json.dumps(value, indent=1) + "\n").encode()
