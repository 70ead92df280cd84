"""The default selector: one prey, which feeds on objects, and on what is salient between them."""

from __future__ import annotations

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.objects.appraisal import surely_changing
from saliency_ros.observation import Observation
from saliency_ros.runtime.jit import kernel
from saliency_ros.selection.offer import Offer
from saliency_ros.selection.populations import PreyPredator
from saliency_ros.selection.wishes import left_by_channel_maps, steered
from saliency_ros.steering.feedback import feedback
from saliency_ros.steering.habituation import habituation

_PLACE = 0.03  # the worth of the most salient place that is no object, where a clear object's is about 0.15
_DULL = 0.1  # saliency that any object is taken to have
_FAST, _CHANGING = 2.5, 6.0  # extra worth of motion, and of moving or being new at all
_ALIKE = 0.42  # share of the best object's worth that gets half as much food
_BACKGROUND = 0.3  # a place under this share of the best food is no target


class PreyOnObjects:
    among_objects = True

    def __init__(self, observation: Observation) -> None:
        self._system = PreyPredator(1, observation.frame.grid, observation.settings.seed)
        self._gain = np.ones((1, *observation.frame.grid), np.float32)

    def interest(self, offer: Offer, observation: Observation) -> Array:
        settings = observation.settings
        worth = _worth(offer, settings.dynamics.selectivity)
        if offer.steering.gains is not None:
            worth *= left_by_channel_maps(offer, offer.steering.gains)
        food = steered(worth, offer.steering)
        favour = feedback(offer.visited, settings.feedback)
        if favour is not None and settings.feedback.gain > 0:  # what is held on to is never background
            food, favour = food * favour, None
        _drop_background(food, offer.owners, _BACKGROUND * food.item(food.argmax()))
        food = food if favour is None else food * favour
        # Habituation acts only through the prey, so that the populations decide when the focus moves on.
        eaten = food * habituation(offer.visited, settings.dynamics)
        # The best place always gets full food, so that no steering can starve the system.
        eaten /= max(eaten.item(eaten.argmax()), 1e-30)
        return self._system.advance(eaten[None], self._gain, observation) * food


def _worth(offer: Offer, selectivity: float) -> Array:
    """An object is worth the same all over. Those near the best count as its equals, so like things get like shares."""
    own = [
        each.merit**2 * (each.saliency + _DULL) ** 0.5 * _urgency(each.motion, each.change) for each in offer.objects
    ]
    best, motion = max(own, default=0.0) + 1e-12, offer.channels.of_role("motion")
    fastest = motion.item(motion.argmax())
    worth = [best / (1 + (_ALIKE * best / (each + 1e-12)) ** 2.5) + 0.02 * each for each in own]
    places = _PLACE * _urgency(0, surely_changing(fastest)) * offer.saliency  # saliency already singles out the mover
    _paint(offer.owners, np.array(worth, np.float32), places)
    return np.power(places, selectivity, out=places)


def _urgency(motion: float, change: float) -> float:
    return (1 + _FAST * motion) ** 2 * (1 + _CHANGING * change)


@kernel("void(i1[:, ::1], f4[::1], f4[:, ::1])")
def _paint(owners: Array, of_objects: Array, values: Array) -> None:
    for y in range(values.shape[0]):
        for x in range(values.shape[1]):
            if owners[y, x] >= 0:
                values[y, x] = of_objects[owners[y, x]]


@kernel("void(f4[:, ::1], i1[:, ::1], f4)")
def _drop_background(food: Array, owners: Array, least: float) -> None:
    for y in range(food.shape[0]):
        for x in range(food.shape[1]):
            food[y, x] *= (food[y, x] >= least) | (owners[y, x] >= 0)
