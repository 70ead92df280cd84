"""Data sets by name, and scores as tables."""

from __future__ import annotations

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from saliency_ros import Settings
from saliency_ros.evaluation.datasets import Stimulus, load_dataset
from saliency_ros.evaluation.gaze import score_dataset
from saliency_ros.evaluation.report import summarise
from tools.rig.tables import show
from tools.training.fusion import HEVC_TEST_CLIPS


def toronto(data: Path) -> list[Stimulus]:
    return load_dataset(data / "stills/toronto")


def hevc_test(data: Path) -> list[Stimulus]:
    return load_dataset(data / "videos/hevc", HEVC_TEST_CLIPS)


def ablations() -> dict[str, dict[str, list[str]]]:
    """Changes to the default settings that leave channels out, by name."""
    every = Settings().channel_names
    kept = {f"without {name}": [other for other in every if other != name] for name in every}
    kept["without the spatial three"] = [name for name in every if name not in ("intensity", "color", "orientation")]
    return {name: {"channels": channels} for name, channels in kept.items()}


def scores(stimuli: list[Stimulus], models: Mapping[str, Any], **options: Any) -> pd.DataFrame:
    return summarise(score_dataset(stimuli, models, **options))


def foci_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The scores of foci on stills. A still that keeps the focus throughout weighs heavily in `fixation_ms`."""
    table = table.assign(**{"ms, over all fixations": 1000 / table["fixations_per_s"]})
    return table[["nss", "fixation_ms", "ms, over all fixations", "places"]]


def show_frame(title: str, table: pd.DataFrame) -> None:
    show(title, ["", *table.columns], [(name, *row) for name, row in zip(table.index, table.to_numpy(), strict=True)])


def _folder(text: str) -> Path:
    if not Path(text).is_dir():
        raise argparse.ArgumentTypeError(f"there is no folder {text}; with make, set DATA")
    return Path(text)


def data_parser(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=_folder, help="folder with stills/, videos/, movers/, boxes/ and footage/")
    return parser
