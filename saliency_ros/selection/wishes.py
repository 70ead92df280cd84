"""How top-down maps bear on a choice among objects, whose worth comes from no one cell or channel."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.objects.boxes import cells
from saliency_ros.selection.offer import Offer
from saliency_ros.steering.orders import Steering

_SHARPNESS = 14  # the best thing is sought at the very top of a map's peak, and not on its slope
_CHANNEL_PULL = 3  # an object that loses a quarter of its channels' sum must lose over half of its worth


def steered(worth: Array, steering: Steering) -> Array:
    """Nothing counts for more than the best thing where the user wants it, however faint that is."""
    if steering.graded and steering.prior is not None:
        worth = np.minimum(worth, worth.item((worth * steering.prior**_SHARPNESS).argmax()))
    return worth if steering.wish is None else worth * steering.wish * steering.wish


def left_by_channel_maps(offer: Offer, gains: Array) -> Array:
    """The share of its worth that each cell's object keeps, by how much of its channels their own maps leave."""
    weighted = offer.channels.maps * offer.channels.weights[:, None, None]
    whole, left = weighted.sum(axis=0) + 1e-6, (weighted * gains).sum(axis=0) + 1e-6
    shares = [left[cells(each.box)].sum() / whole[cells(each.box)].sum() for each in offer.objects]
    return np.array([*shares, 1], np.float32)[offer.owners] ** _CHANNEL_PULL
