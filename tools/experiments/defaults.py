"""Score the default settings on the test sets. docs/evaluation.md and docs/gating.md quote the results."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from saliency_ros.arrays import Array
from saliency_ros.evaluation import movers
from saliency_ros.evaluation.baselines import flicker, gaussian
from saliency_ros.evaluation.box_sets import load_boxes
from saliency_ros.evaluation.boxes import score_boxes
from saliency_ros.evaluation.gaze import HUMAN
from saliency_ros.evaluation.report import summarise
from saliency_ros.evaluation.targets import Steerable, score_targets
from tools.experiments.box_baselines import back_projection, centred_box, csrt, epipolar_flow, mog2
from tools.experiments.common import ablations, data_parser, foci_columns, hevc_test, scores, show_frame, toronto
from tools.experiments.footage import footage
from tools.experiments.opencv import spectral_residual
from tools.experiments.parts import named, run_parts
from tools.rig.scenes import settings

_COLUMNS = ["nss", "nss_with_prior", "shuffled_auc"]
_CROP = 0.5  # of each side, so a quarter of the image
_BOX_BASELINES = {
    "driving": {"MOG2": mog2, "DIS flow less an epipolar fit": epipolar_flow},
    "static": {"DIS flow less an epipolar fit": epipolar_flow},
    "fixed": {"MOG2": mog2},
    "people": {"MOG2": mog2},
    "small": {"MOG2": mog2},
    "photos": {"a centred box": centred_box},
}


def _variants(ours: bool) -> dict:
    return {name: settings(changes) for name, changes in {"default": {}, **({} if ours else ablations())}.items()}


def gaze(data: Path, ours: bool) -> None:
    others = {} if ours else {"spectral residual": spectral_residual(), "gaussian": gaussian, HUMAN: None}
    for title, stimuli in (("Toronto", toronto(data)), ("hevc test clips", hevc_test(data))):
        show_frame(title, scores(stimuli, _variants(ours) | others)[_COLUMNS])


def foci(data: Path, ours: bool) -> None:
    others = {} if ours else {"centre bias 0.25": settings({"dynamics.center_bias": 0.25})}
    table = scores(toronto(data), {"default": settings(), **others}, seeds=1, explore=False)
    show_frame("Foci on Toronto", foci_columns(table))


def _boxes(name: str, data: Path, ours: bool) -> None:
    models = {"default": settings(), **({} if ours else _BOX_BASELINES[name])}
    table = summarise(score_boxes(load_boxes(data / "boxes" / name), models))
    if "id_changes_per_s" in table:
        table.loc[table.index != "default", "id_changes_per_s"] = np.nan  # the baselines give no ids
    show_frame(f"boxes/{name}", table)


def targets(data: Path, ours: bool) -> None:
    others = {} if ours else {"CSRT": Steerable(hold=csrt), "colour back-projection": Steerable(search=back_projection)}
    table = score_targets(load_boxes(data / "boxes/targets"), {"default": settings(), **others})
    show_frame("boxes/targets", summarise(table))


def _best_crop(values: Array, size: tuple[int, ...]) -> tuple[float, ...]:
    """The crop that holds most of a map."""
    width, height = (round(side * _CROP) for side in size)
    table = cv2.integral(cv2.resize(values.astype(np.float32), size), sdepth=cv2.CV_64F)
    sums = table[height:, width:] - table[:-height, width:] - table[height:, :-width] + table[:-height, :-width]
    return (*cv2.minMaxLoc(sums)[3], width, height)


def _crop_baselines(clips: list[Path]) -> pd.DataFrame:
    rows, baselines = [], {"frame differencing": flicker, "spectral residual": spectral_residual()}
    for clip in clips:
        for (before, _), (frame, mask) in list(pairwise(movers.masked_frames(clip)))[movers.FIRST_SCORED - 1 :]:
            size = frame.shape[1::-1]
            middle = [side * share for share in ((1 - _CROP) / 2, _CROP) for side in size]
            rows.append({"model": "centre crop", **movers.kept_shares([middle], mask)})
            for name, baseline in baselines.items():
                values = baseline(frame, before)
                hit = {"saliency_on_mover": float(movers.on_mover(movers.peak(values, size), mask))}
                rows.append({"model": name, **hit, **movers.kept_shares([_best_crop(values, size)], mask)})
    return summarise(pd.DataFrame(rows).assign(stimulus=""))


def gating(data: Path, ours: bool) -> None:
    clips = movers.clips(data / "movers/davis")
    table = summarise(movers.score_movers(clips, {**_variants(ours), "gating.yaml": settings(file="gating")}))
    show_frame("DAVIS", table if ours else pd.concat([table, _crop_baselines(clips)]))


if __name__ == "__main__":
    parser = data_parser(__doc__)
    parser.add_argument("--ours", action="store_true", help="leave out the baselines and the ablations")
    run_parts(
        parser, {name: partial(_boxes, name) for name in _BOX_BASELINES} | named(targets, footage, gaze, foci, gating)
    )
