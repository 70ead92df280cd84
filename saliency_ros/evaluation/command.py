"""`saliency evaluate`."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from saliency_ros.evaluation import report
from saliency_ros.evaluation.baselines import STILL_BASELINES, VIDEO_BASELINES
from saliency_ros.evaluation.box_sets import load_boxes
from saliency_ros.evaluation.boxes import score_boxes
from saliency_ros.evaluation.datasets import GAZE_TABLES, load_dataset
from saliency_ros.evaluation.gaze import HUMAN, score_dataset
from saliency_ros.evaluation.movers import clips, score_movers
from saliency_ros.evaluation.targets import have_one_target, score_targets
from saliency_ros.runtime.out_folder import check_out_folder
from saliency_ros.settings import Settings


def evaluate(
    dataset: Path,
    files: Sequence[Path],
    out: Path | None,
    overwrite: bool,
    only: Sequence[str],
    pixels_per_degree: float | None,
    seeds: int,
) -> None:
    """With `seeds`, the foci of that many runs are scored, and not the saliency map."""
    if out:
        check_out_folder(out, report.FILES, overwrite, dataset)
    distinct = len({file.name for file in files}) == len(files)
    models = {file.name if distinct else str(file): Settings.from_yaml(file) for file in files}
    if (dataset / "masks").is_dir() and (dataset / "videos").is_dir():
        scores = score_movers(clips(dataset, only), models)
    elif (dataset / "boxes.csv").exists() and not any((dataset / name).exists() for name in GAZE_TABLES):
        labelled = load_boxes(dataset, only)
        scores = score_boxes(labelled, models)
        if have_one_target(labelled):
            scores = scores.merge(score_targets(labelled, models), on=["model", "stimulus"])
    else:
        stimuli = load_dataset(dataset, only, pixels_per_degree)
        baselines = VIDEO_BASELINES if stimuli[0].rate else STILL_BASELINES
        scores = score_dataset(stimuli, {**models, **baselines, HUMAN: None}, seeds)
    print(report.as_text(report.summarise(scores)))
    if out:
        report.write_report(scores, out)
        print(f"Tables and plots are in {out}")
