"""Scores models against the fixations of a data set."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import combinations, repeat
from typing import Any

import numpy as np
import pandas as pd
from tqdm import tqdm

from saliency_ros.arrays import Array
from saliency_ros.attention import Attention
from saliency_ros.evaluation.baselines import Baseline
from saliency_ros.evaluation.datasets import Stimulus, check_in_pixels
from saliency_ros.evaluation.metrics import CUMULATIVE_COUNTS, Scorer
from saliency_ros.evaluation.scanpaths import (
    STILL_RATE,
    STILL_STEPS,
    distinct_places,
    exploration,
    fixation_seconds,
    scanpath,
)
from saliency_ros.settings import Settings

HUMAN = "human"
FIRST_SCORED, SCORED_EVERY = 10, 5  # frames of a video
_NEGATIVES = 5000
Scores = dict[str, Any]


def scored_frames(stimulus: Stimulus) -> dict[int, Scorer]:
    size, scorers = stimulus.size(), {}
    check_in_pixels(stimulus.fixations[["x", "y"]].to_numpy(float), size, f"fixations on {stimulus.path}")
    for frame, rows in stimulus.fixations.groupby("frame"):
        if stimulus.rate is None or (frame >= FIRST_SCORED and frame % SCORED_EVERY == 0):
            scorers[frame] = Scorer(rows[["x", "y"]].to_numpy(float), size)
    return {frame: scorer for frame, scorer in scorers.items() if len(scorer.shares)}


def score_dataset(
    stimuli: list[Stimulus], models: Mapping[str, Settings | Baseline | None], seeds: int = 0, explore: bool = True
) -> pd.DataFrame:
    """Return a row for each model and stimulus. The model None is the human bound.

    With `seeds`, a parameter set is scored by the foci of that many runs, and not by its saliency map.
    """
    every = [scored_frames(stimulus) for stimulus in stimuli]
    for stimulus, scorers in zip(stimuli, every, strict=True):
        if not scorers:
            raise ValueError(f"{stimulus.path} has no fixation inside the picture on any frame that is scored")
    shares = [np.concatenate([scorer.shares for scorer in scorers.values()]) for scorers in every]
    rng, rows = np.random.default_rng(0), []
    for at, stimulus in enumerate(tqdm(stimuli, unit="stimulus", disable=None)):
        scorers, every[at] = every[at], {}  # their cached maps would add up
        others = np.concatenate([np.empty((0, 2)), *shares[:at], *shares[at + 1 :]])
        others = rng.choice(others, _NEGATIVES, replace=False) if len(others) > _NEGATIVES else others
        for name, model in models.items():
            more: Scores = {}
            if model is None:
                frames = list(_human_scores(stimulus, scorers, others))
            else:
                maps = _maps(stimulus, model, scorers)
                if seeds and isinstance(model, Settings):
                    maps, more = _heat_maps(stimulus, model, scorers, seeds, explore)
                frames = [_scores(scorers[frame], values, others) for frame, values in maps]
                if not frames:
                    raise ValueError(f"{stimulus.path} ends before any frame that has fixations")
            means = {key: np.mean([each[key] for each in frames], axis=0) for key in frames[0]} if frames else {}
            rows += [{"model": name, "stimulus": stimulus.path.name, **means, **more}] if means else []
    return pd.DataFrame(rows)


def _scores(scorer: Scorer, values: Array, others: Array) -> Scores:
    values = scorer.resized(values)
    return {
        "nss": scorer.nss(values),
        "nss_with_prior": scorer.nss_with_prior(values),
        "auc": scorer.auc(values),
        "shuffled_auc": scorer.shuffled_auc(values, others) if len(others) else np.nan,
        "cc": scorer.cc(values),
        "kl": scorer.kl(values),
        "kl_le_meur": scorer.kl_le_meur(values),
        "roc": scorer.roc(values),
    } | _cumulative(scorer, values)


def _cumulative(scorer: Scorer, values: Array) -> Scores:
    return {f"cumulative_{count}": scorer.cumulative(values, count) for count in CUMULATIVE_COUNTS}


def _maps(stimulus: Stimulus, model: Settings | Baseline, scorers: dict[int, Scorer]) -> Iterator[tuple[int, Array]]:
    runner = Attention(model) if isinstance(model, Settings) else model
    before = None
    for at, frame in enumerate(stimulus.frames()):
        if isinstance(runner, Attention):
            saliency = runner.step(frame, at / (stimulus.rate or 1)).saliency
            if at in scorers:
                yield at, saliency
        elif at in scorers:
            yield at, runner(frame, frame if before is None else before)
        before = frame


def _heat_maps(
    stimulus: Stimulus, settings: Settings, scorers: dict[int, Scorer], seeds: int, explore: bool
) -> tuple[Iterator[tuple[int, Array]], Scores]:
    """A still's map holds all foci of a run. A video frame's holds those of the frames around it."""
    size, rate = stimulus.size(), stimulus.rate or STILL_RATE
    still = None if stimulus.rate else next(stimulus.frames())
    paths = []
    for run in range(seeds):
        frames = stimulus.frames() if still is None else repeat(still, STILL_STEPS)
        paths.append(scanpath(settings.updated({"seed": (settings.seed + run) % 2**31}), frames, rate))
    seconds = float(np.mean([fixation_seconds(path, size, rate) for path in paths]))
    more: Scores = {"fixation_ms": 1000 * seconds, "fixations_per_s": 1 / seconds}
    if seeds > 1:
        heats = [Scorer(path, size) for path in paths]
        more["reproducibility"] = np.mean([one.cc(other.priority) for one, other in combinations(heats, 2)])
    if still is not None:
        more["places"] = np.mean([distinct_places(path, size) for path in paths])
    if still is not None and explore:
        more |= exploration(still, paths[0])
    reach = SCORED_EVERY // 2 if still is None else STILL_STEPS
    windows = {frame: slice(max(frame - reach, 0), frame + reach + 1) for frame in scorers if frame < len(paths[0])}
    return ((frame, Scorer(np.array(paths)[:, window], size).priority) for frame, window in windows.items()), more


def _human_scores(stimulus: Stimulus, scorers: dict[int, Scorer], others: Array) -> Iterator[Scores]:
    """Half of the observers predict the other half. Cumulative probability has the paper's bound: all predict all."""
    table, size = stimulus.fixations, stimulus.size()
    in_first_half = pd.factorize(table["observer"], sort=True)[0] % 2 == 0
    frames, points = table["frame"].to_numpy(), table[["x", "y"]].to_numpy(float)
    for frame, everyone in scorers.items():
        first, second = (Scorer(points[(frames == frame) & half], size) for half in (in_first_half, ~in_first_half))
        if len(first.shares) and len(second.shares):
            yield _scores(second, first.priority, others) | _cumulative(everyone, everyone.priority)
