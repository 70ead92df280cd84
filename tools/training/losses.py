"""What the student is asked for: the shape and the level of gaze, and a tight box at the centre of each object."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from saliency_ros.arrays import Array
from tools.training.box_teacher import SURE
from tools.training.student import STRIDE

_CENTRE = 0.13  # σ of an object's centre, as a share of its sides
_LEAST_SIGMA = 0.45  # cells
_LEAST_SIDE = 0.7  # cells, as a geometric mean; a smaller object is too few pixels to learn from


def gaze_loss(log_density: Tensor, density: Tensor) -> Tensor:
    """Cross-entropy and correlation, which NSS rewards; and the mean, so that the map has a fixed scale."""
    log_density, density = log_density.flatten(1), density.flatten(1)
    level, uniform = density.mean(1), 1 / density.shape[1]
    shares = density / density.sum(1, keepdim=True)
    correlation = functional.cosine_similarity(log_density.softmax(1) - uniform, shares - uniform, eps=1e-3)
    shape = functional.kl_div(log_density.log_softmax(1), shares, reduction="none").sum(1) + 1 - correlation
    own_level = log_density.logsumexp(1) + np.log(uniform)
    return (shape * level / (level + 0.04)).mean() + 0.3 * functional.smooth_l1_loss(own_level, level.log())


def box_targets(boxes: Array, grid: tuple[int, int]) -> Array:
    """Return (7, rows, columns): nearness to a centre, weight in the box loss, weight as background, four distances."""
    targets = np.zeros((7, *grid), np.float32)
    targets[2:] = 1
    if not len(boxes):
        return targets
    left, top, right, bottom = boxes[:, :4].T[..., None, None].astype(np.float32) / STRIDE
    ys, xs = (each.astype(np.float32) + 0.5 for each in np.ogrid[: grid[0], : grid[1]])
    across, down = (
        np.exp(-0.5 * ((at - (low + high) / 2) / np.maximum(_CENTRE * (high - low), _LEAST_SIGMA)) ** 2)
        for at, low, high in ((xs, left, right), (ys, top, bottom))
    )
    nearness = across / across.max(axis=2, keepdims=True) * (down / down.max(axis=1, keepdims=True))
    side = np.sqrt((right - left) * (bottom - top))
    sure = (boxes[:, 4, None, None] > SURE) & (side > _LEAST_SIDE)
    targets[2] = (nearness * ~sure).max(axis=0) < 0.15
    nearness *= sure & (nearness > 0.03)
    owner = (nearness / side**0.3).argmax(axis=0)  # where centres coincide, the smaller object has no other cells
    nearness *= owner == np.arange(len(boxes))[:, None, None]
    targets[0] = nearness.sum(axis=0)
    targets[1] = (nearness / (nearness.sum(axis=(1, 2), keepdims=True) + 1e-6) * np.log(2 + side)).sum(axis=0)
    left, top, right, bottom = (edge.ravel()[owner] for edge in (left, top, right, bottom))
    targets[3:] = np.maximum([xs - left, ys - top, right - xs, bottom - ys], 0.05)
    return targets


def box_loss(maps: Tensor, targets: Tensor) -> Tensor:
    """Generalised IoU for the extent. The score learns the IoU of its own box, so that whole objects rank first."""
    nearness, weight, background, wanted = targets[:, 0], targets[:, 1], targets[:, 2], targets[:, 3:]
    logit, found = maps[:, 0], maps[:, 1:].clamp(max=5).exp()

    def area(distances: Tensor) -> Tensor:
        return (distances[:, 0] + distances[:, 2]) * (distances[:, 1] + distances[:, 3])

    shared, hull = area(torch.minimum(found, wanted)), area(torch.maximum(found, wanted))
    union = area(found) + area(wanted) - shared
    extent = (weight * (2 - shared / union - union / hull)).sum() / (weight.sum() + 1)
    quality = (1.25 * nearness).clamp(max=1) * (1.15 * shared / union).detach().clamp(max=1)
    focal = functional.binary_cross_entropy_with_logits(logit, quality, reduction="none")
    focal = focal * ((logit.sigmoid() - quality).abs() + 0.02) * torch.maximum(background, (nearness > 0).float())
    # A large object has many cells near its centre, which would drown the small ones.
    balance = torch.where(nearness > 0, (6 * weight / (nearness + 1e-6)).sqrt().clamp(0.35, 2.5), 1.0)
    return 2 * extent + 1.5 * (balance * focal).sum() / ((balance * nearness).sum() + 10)
