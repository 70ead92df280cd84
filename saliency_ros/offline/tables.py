"""The CSV files of `saliency run`. To add one, add it to `TABLES`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from saliency_ros.result import Result


class Outcome(NamedTuple):
    """What became of a frame. `result` is None if its status is `skipped` or `dropped`."""

    frame: int
    stamp: float
    status: str
    result: Result | None = None


class Table(NamedTuple):
    """New columns go last, so that readers by index keep working. The header identifies an earlier run's file."""

    columns: tuple[str, ...]
    rows: Callable[[Outcome], Iterator[list[object]]]


def _foci(outcome: Outcome) -> Iterator[list[object]]:
    focus = outcome.result.focus if outcome.result else None
    point = [f"{focus.x:.2f}", f"{focus.y:.2f}", f"{focus.score:.4f}"] if focus else ["", "", ""]
    activity = f"{outcome.result.activity:.4f}" if outcome.result else ""
    yield [outcome.frame, f"{outcome.stamp:.6f}", *point, outcome.status, activity]


def _regions(outcome: Outcome) -> Iterator[list[object]]:
    for each in outcome.result.regions if outcome.result else ():
        scores = (f"{score:.4f}" for score in (each.score, each.motion, each.novelty, each.match))
        yield [outcome.frame, each.id, each.x, each.y, each.width, each.height, *scores]


FOCI = "foci.csv"
TABLES = {
    FOCI: Table(("frame", "stamp", "x", "y", "score", "status", "activity"), _foci),
    "regions.csv": Table(("frame", "id", "x", "y", "width", "height", "score", "motion", "novelty", "match"), _regions),
}
