"""Velocity-threshold fixation detection (Le Meur, section 2.5)."""

from __future__ import annotations

import numpy as np
import pandas as pd

# The paper allows 1 degree between samples at 50 Hz. Smooth pursuit is slower, so it counts as fixation.
MAX_DEGREES_PER_SECOND = 50.0
MIN_DURATION_MS = 60.0
_BLINK_MS = 100.0


def label_fixations(samples: pd.DataFrame, pixels_per_degree: float) -> pd.DataFrame:
    """Return one observer's samples (time_ms, x, y) that lie in fixations, numbered in a column `fixation`.

    A sample with no position, or a gap in time, is a blink and ends the fixation.
    """
    samples = samples.sort_values("time_ms").drop_duplicates("time_ms")
    elapsed = samples["time_ms"].diff()
    speed = np.hypot(samples["x"].diff(), samples["y"].diff()) / pixels_per_degree / (elapsed / 1000)
    continues = (speed < MAX_DEGREES_PER_SECOND) & (elapsed <= max(_BLINK_MS, 2 * elapsed.median()))
    samples = samples.assign(fixation=(~continues).cumsum())
    times = samples.groupby("fixation")["time_ms"]
    return samples[times.transform("max") - times.transform("min") >= MIN_DURATION_MS]


def detect_fixations(samples: pd.DataFrame, pixels_per_degree: float, rate: float | None = None) -> pd.DataFrame:
    """Turn raw samples (observer, time_ms, x, y) into rows of frame, observer, x, y.

    A still gets one row for each fixation. A video of frame rate `rate` gets one for each frame that a fixation spans.
    """
    found = []
    for observer, own in samples.groupby("observer"):
        fixed = label_fixations(own, pixels_per_degree)
        if rate is None:
            rows = fixed.groupby("fixation")[["x", "y"]].mean().assign(frame=0)
            found.append(rows.assign(observer=observer))
            continue
        for _, run in fixed.groupby("fixation"):
            position = run["time_ms"].to_numpy() * rate / 1000
            frames = np.arange(int(position[0]), int(position[-1]) + 1)
            path = {axis: np.interp(frames + 0.5, position, run[axis]) for axis in "xy"}
            found.append(pd.DataFrame({"frame": frames, "observer": observer, **path}))
    columns = ["frame", "observer", "x", "y"]
    return pd.concat(found, ignore_index=True)[columns] if found else pd.DataFrame(columns=columns)
