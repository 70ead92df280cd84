"""Check our gaze measures against pysaliency's.

pip install pysaliency torch && python -m tools.experiments.pysaliency_check
"""

import cv2
import numpy as np
from pysaliency import metrics
from pysaliency.roc import general_roc

from saliency_ros.evaluation.metrics import Scorer
from tools.rig.tables import show

_SIZE = (160, 120)  # that at which we score, so that neither side resizes
_TOLERANCE = 1e-6


def _both(rng):
    """Each measure, ours and theirs, for a random map and random fixations."""
    values = cv2.GaussianBlur(rng.random(_SIZE[::-1]) ** 8, (0, 0), rng.uniform(1, 10)).round(3)  # rounded for ties
    (xs, ys), (other_xs, other_ys) = (rng.integers(_SIZE, size=(count, 2)).T for count in (50, 500))
    ours, others = (Scorer(np.transpose(points), _SIZE) for points in ((xs, ys), (other_xs, other_ys)))
    return {
        "nss": (ours.nss(values), metrics.NSS(values, xs, ys).mean()),
        "cc": (ours.cc(values), metrics.CC(values, ours.priority)),
        "kl": (ours.kl(values), metrics.MIT_KLDiv(values, ours.priority)),
        "auc": (ours.auc(values), general_roc(values[ys, xs], values.ravel())[0]),
        "shuffled_auc": (
            ours.shuffled_auc(values, others.shares),
            general_roc(values[ys, xs], values[other_ys, other_xs])[0],
        ),
    }


def main():
    rng = np.random.default_rng(0)
    trials = [_both(rng) for _ in range(50)]
    worst = {name: max(abs(trial[name][0] - trial[name][1]) for trial in trials) for name in trials[0]}
    show("Beside pysaliency, on 50 maps", ["", "Largest difference"], [(k, f"{v:.0e}") for k, v in worst.items()])
    if not all(difference < _TOLERANCE for difference in worst.values()):
        raise SystemExit(f"A measure differs by more than {_TOLERANCE}.")


if __name__ == "__main__":
    main()
