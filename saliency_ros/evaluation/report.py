"""Scores as a table, CSV files and plots."""

from __future__ import annotations

from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

FILES = ("scores.csv", "summary.csv", "scores.png", "roc.csv", "roc.png")
_FORMULA_START = r"^([=+\-@\t\r])"
_PLOTS_IN_A_ROW = 4


def summarise(scores: pd.DataFrame) -> pd.DataFrame:
    """Means over the stimuli, with a row for each model.

    A column `<measure>_weight` weighs each stimulus in that measure, and a column `frames` in all of them.
    """
    numbers = scores.drop(columns=["stimulus", "roc"], errors="ignore").set_index("model")
    measures = [name for name in numbers if name != "frames" and not name.endswith("_weight")]
    if not measures:
        raise ValueError("no measure applies to these labels and parameters")
    weights = numbers[measures].notna().astype(float)
    for name in measures:
        weights[name] *= np.nan_to_num(numbers.get(f"{name}_weight", numbers.get("frames", 1)))
    totals, counts = (part.groupby("model", sort=False).sum() for part in (numbers[measures] * weights, weights))
    return totals / counts.where(counts > 0)


def as_text(summary: pd.DataFrame) -> str:
    return str(summary.T.to_string(float_format="{:.3f}".format, na_rep="-"))


def write_report(scores: pd.DataFrame, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in FILES:
        (folder / name).unlink(missing_ok=True)
    summary = summarise(scores)
    _write_csv(scores.drop(columns="roc", errors="ignore"), folder / "scores.csv")
    _write_csv(summary.reset_index(), folder / "summary.csv")
    with matplotlib.rc_context({"text.parse_math": False}):
        _bars(summary).savefig(folder / "scores.png")
        if "roc" in scores:
            curves = {name: np.mean(list(own), axis=0) for name, own in scores.groupby("model", sort=False)["roc"]}
            rows = [(name, *point) for name, curve in curves.items() for point in curve.T]
            _write_csv(pd.DataFrame(rows, columns=["model", "false_alarm_rate", "hit_rate"]), folder / "roc.csv")
            _curves(curves).savefig(folder / "roc.png")


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    """A name that a spreadsheet would run as a formula gets a leading apostrophe."""
    table.replace(_FORMULA_START, r"'\1", regex=True).to_csv(path, index=False, float_format="%.5g")


def _bars(summary: pd.DataFrame) -> Figure:
    rows = -(-len(summary.columns) // _PLOTS_IN_A_ROW)
    figure = Figure((12, rows * (0.9 + 0.25 * len(summary))), layout="constrained")
    first = None
    for at, (metric, values) in enumerate(summary.items()):
        axes = figure.add_subplot(rows, _PLOTS_IN_A_ROW, at + 1, title=str(metric), sharey=first)
        first = first or axes
        axes.barh(values.index[::-1], values.fillna(0)[::-1])
        axes.tick_params(labelleft=at % _PLOTS_IN_A_ROW == 0)
    return figure


def _curves(curves: dict[str, np.ndarray]) -> Figure:
    figure = Figure((6, 6), layout="constrained")
    axes = figure.add_subplot(xlabel="False alarm rate", ylabel="Hit rate", xlim=(0, 1), ylim=(0, 1))
    lines = [axes.plot(np.append(curve[0], 0), np.append(curve[1], 0))[0] for curve in curves.values()]
    axes.legend(lines, list(curves), loc="lower right")
    return figure
