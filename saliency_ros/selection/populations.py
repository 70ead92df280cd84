"""The populations (eqs 3 to 7). With C* = C + wC² and P = (ΣC)·I + wI², for each prey C and the predators I:

    h     = gain · (a·noise + (1 - a)·food)
    dC/dt = (1 - C/Max) h (C* + f ΔC*) - m_C C - s C I
    dI/dt = s (P + f ΔP) - m_I I

`gain` holds the other factors of eqs 4 and 7.
"""

from __future__ import annotations

from operator import attrgetter

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.motion.carry import carry
from saliency_ros.observation import Observation
from saliency_ros.runtime.clock import STEP_SECONDS
from saliency_ros.runtime.jit import helper, kernel

MIN_POPULATION = 1.0
MAX_POPULATION = 65535.0
FOOD_SCALE = 255.0  # the paper's rates expect maps and noise in 0..255
_MAX_CATCH_UP = 6.0  # steps
_NOISE_POOL = 1 << 14
_RATES = attrgetter(
    "noise", "positive_feedback", "diffusion", "prey_mortality", "predator_mortality", "predation", "step_size"
)


class PreyPredator:
    def __init__(self, channels: int, grid: tuple[int, int], seed: int) -> None:
        self.populations: Array = np.full((channels + 1, *grid), MIN_POPULATION, np.float32)  # prey, then predators
        self._owed = 0.013  # off the halves, where the rounding of a stamp would decide the count
        self._seed(seed)

    def _seed(self, seed: int) -> None:
        self._seeded = seed
        self._random = np.random.default_rng(seed)
        # Each iteration reads from a random place in one pool, which costs far less than drawing it afresh.
        self._noise = self._random.random(_NOISE_POOL + self.populations[1:].size, np.float32)

    def advance(self, food: Array, gain: Array, observation: Observation) -> Array:
        """Take food and gain, each (prey, rows, columns) in 0..1, and return the predators."""
        rates, elapsed = observation.settings.dynamics, observation.elapsed
        if observation.settings.seed != self._seeded:
            self._seed(observation.settings.seed)
        self.populations = carry(self.populations, observation.memory_flow, MIN_POPULATION)
        steps = min(elapsed / STEP_SECONDS, _MAX_CATCH_UP) if rates.clock == "stamps" else 1
        # Iterations keep one size at every frame rate, since Euler's error shapes the rhythm of fixations.
        self._owed += steps * rates.iterations
        iterations = round(self._owed)
        self._owed -= iterations
        count = len(food)
        iterate(
            self.populations.reshape(count + 1, -1),
            food.reshape(count, -1),
            gain.reshape(count, -1),
            food.shape[2],
            self._noise,
            self._random.random(iterations) * _NOISE_POOL,
            np.array([rates.birth_rate * FOOD_SCALE, *_RATES(rates)], np.float32),
        )
        return self.populations[-1]


@helper
def _diffuse(padded: Array, columns: int, has_left: Array, f: float, spread: Array) -> None:
    """spread = X + f ΔX, where X is flat, with a row of zeros before and after it.

    What crosses the border is lost. Behind a closed border, noise evens out less, and draws the focus to the rim.
    """
    here, left, right, below = padded[columns:], padded[columns - 1 :], padded[columns + 1 :], padded[2 * columns :]
    for at in range(len(spread)):
        around = padded[at] + below[at] + has_left[at] * left[at] + has_left[at + 1] * right[at]
        spread[at] = here[at] + f * (around - np.float32(4) * here[at])


@kernel("void(f4[:, ::1], f4[:, ::1], f4[:, ::1], i8, f4[::1], f8[::1], f4[::1])")
def iterate(
    populations: Array,
    food: Array,
    gain: Array,
    columns: int,
    noise: Array,
    noise_starts: Array,
    rates: Array,
) -> None:
    """One Euler iteration for each of `noise_starts`, on flattened maps."""
    b, a, w, f, m_c, m_i, s, dt = rates[0], rates[1], rates[2], rates[3], rates[4], rates[5], rates[6], rates[7]
    channels, cells = food.shape
    one, lowest, highest = np.float32(1), np.float32(MIN_POPULATION), np.float32(MAX_POPULATION)
    padded, has_left = np.empty(cells + 2 * columns, np.float32), np.empty(cells + 1, np.float32)
    spread, all_prey = np.empty(cells, np.float32), np.empty(cells, np.float32)
    for at in range(len(padded)):
        padded[at] = 0
    for at in range(cells + 1):
        has_left[at] = one
    for at in range(0, cells + 1, columns):
        has_left[at] = 0
    source, predators = padded[columns:], populations[channels]
    for start in noise_starts:
        for at in range(cells):
            all_prey[at] = 0
        for channel in range(channels):
            prey, chance = populations[channel], noise[int(start) + channel * cells :]
            for at in range(cells):
                source[at] = prey[at] + w * prey[at] * prey[at]
                all_prey[at] += prey[at]
            _diffuse(padded, columns, has_left, f, spread)
            for at in range(cells):
                h = b * gain[channel, at] * (a * chance[at] + (one - a) * food[channel, at])
                change = (one - prey[at] / highest) * h * spread[at] - (m_c + s * predators[at]) * prey[at]
                prey[at] = min(max(prey[at] + dt * change, lowest), highest)
        for at in range(cells):
            source[at] = (all_prey[at] + w * predators[at]) * predators[at]
        _diffuse(padded, columns, has_left, f, spread)
        for at in range(cells):
            predators[at] = min(max(predators[at] + dt * (s * spread[at] - m_i * predators[at]), lowest), highest)
