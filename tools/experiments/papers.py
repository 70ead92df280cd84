"""Rerun both papers' experiments. docs/papers.md sets the results beside theirs."""

from __future__ import annotations

from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import numpy as np
import pandas as pd

from saliency_ros import Attention, Settings
from saliency_ros.arrays import Array
from saliency_ros.evaluation.baselines import VIDEO_BASELINES, gaussian, uniform
from saliency_ros.evaluation.gaze import HUMAN
from saliency_ros.runtime.clock import STEP_SECONDS
from saliency_ros.selection.populations import MAX_POPULATION, PreyPredator
from saliency_ros.selection.prey_per_channel import orderliness
from tools.experiments.common import data_parser, foci_columns, hevc_test, scores, show_frame, toronto
from tools.experiments.parts import named, run_parts
from tools.rig.scenes import settings
from tools.rig.tables import show

_PLAUSIBILITY = ["cc", "kl", "nss"]
_TRIALS = {
    "birth_rate": (0.002, 0.003, 0.004, 0.005, 0.006, 0.007, 0.013, 0.02, 0.05, 0.1),
    "prey_mortality": (0.0, 0.1, 0.2, 0.3, 0.36, 0.4, 0.5, 0.7, 1.0),
    "predation": (0.0001, 0.001, 0.005, 0.017, 0.025, 0.05, 0.1, 0.15, 0.3),
    "predator_mortality": (0.01, 0.05, 0.1, 0.2, 0.5, 1.5, 2.0, 3.0),
    "positive_feedback": (0.0, 0.001, 0.003, 0.01, 0.03, 0.1),
}


def _perreira(changes: dict | None = None) -> Settings:
    return settings(changes, "perreira")


def le_meur(data: Path) -> None:
    variants = {"ST": {}, "S": {"channels": ["spatial"]}, "T": {"channels": ["motion"]}}
    variants |= {f"ST, {method} fusion": {"fusion.method": method} for method in ("sum", "global", "local")}
    models = {name: settings(changes, "le_meur") for name, changes in variants.items()}
    table = scores(hevc_test(data), {**models, **VIDEO_BASELINES, HUMAN: None})
    columns = ["cc", "kl_le_meur", "nss", "auc", *table.filter(like="cumulative")]
    show_frame("Le Meur's Tables 2 and 3, on the hevc test clips", table[columns])


def stability(data: Path) -> None:
    pictures = [next(each.frames()) for each in islice(toronto(data), 0, None, 6)]
    stacks = [np.array(list(Attention(_perreira()).step(each, 0).channels.values())) for each in pictures]

    def stable(name: str, value: float) -> bool:
        """The predators neither die out nor saturate."""
        still = SimpleNamespace(settings=_perreira({f"dynamics.{name}": value}), elapsed=STEP_SECONDS, memory_flow=None)
        for food in stacks:
            system, gain = PreyPredator(len(food), food.shape[1:], 0), 0 * food + orderliness(food)[:, None, None]
            peaks = [system.advance(food, gain, still).max() for _ in range(300)][150:]
            if not 2 < max(peaks) < 0.99 * MAX_POPULATION:
                return False
        return True

    rows = [(name, values, [value for value in values if stable(name, value)]) for name, values in _TRIALS.items()]
    show("Table 2, on every sixth Toronto image", ["Parameter", "Tried", "Stable on all"], rows)


def plausibility(data: Path) -> None:
    stimuli = toronto(data)
    maps = scores(stimuli, {"le_meur.yaml": settings(file="le_meur"), "AllEqual": uniform, "Gaussian": gaussian})
    show_frame("Table 5, maps", maps[_PLAUSIBILITY])
    models = {"Default": _perreira(), "Retinal filter": _perreira({"retina.reach": 0.25})}
    models["Winner-takes-all"] = _perreira({"dynamics.selector": "winner_takes_all"})
    models["Step 0.1, one iteration"] = _perreira({"dynamics.step_size": 0.1, "dynamics.iterations": 1})
    for name, values in {
        "center_bias": (0, 0.25, 0.5),
        "diffusion": (0, 0.125, 0.5),
        "noise": (0, 0.25, 0.75, 1),
    }.items():
        models |= {f"{name} {value}": _perreira({f"dynamics.{name}": value}) for value in values}
    show_frame(
        "Tables 3, 5 and 6, foci", scores(stimuli, models, seeds=1, explore=False)[[*_PLAUSIBILITY, "fixation_ms"]]
    )


def feedback(data: Path) -> None:
    models = {f"{gain / 5:.1f}": _perreira({"feedback.gain": gain / 5}) for gain in range(-5, 6)}
    table = scores(toronto(data), models, seeds=1)
    ratios = table / table.loc["0.0"]
    table["CC+NSS gain"], table["KL gain"] = (ratios["cc"] + ratios["nss"]) / 2 - 1, 1 - ratios["kl"]
    show_frame("Tables 3 and 7, and Figure 6", table.filter(regex="gain|fixation_ms|png|jpeg"))


def _constant_predators(system: PreyPredator, *_: object) -> Array:
    return np.full_like(system.populations[-1], MAX_POPULATION / 2)


def predators(data: Path) -> None:
    """What the predators add to the default selector, beside its food alone and beside winner-takes-all."""
    stimuli = toronto(data)

    def foci(name: str, changes: dict | None = None) -> pd.DataFrame:
        return scores(stimuli, {name: settings(changes)}, seeds=1, explore=False)

    rows = [foci("Default"), foci("Winner-takes-all", {"dynamics.selector": "winner_takes_all"})]
    with patch.object(PreyPredator, "advance", _constant_predators):
        rows.append(foci("Constant predators"))
    show_frame("What the predators contribute, on Toronto", foci_columns(pd.concat(rows)))


if __name__ == "__main__":
    run_parts(data_parser(__doc__), named(le_meur, stability, plausibility, feedback, predators))
