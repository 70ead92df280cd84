"""The registry of channels. A channel is a map on the grid, in 0..1 on a fixed scale.

Nothing is imported until it is used, since importing a channel compiles it.
"""

from __future__ import annotations

from typing import NamedTuple

SOMETHING = 0.1  # in motion and novelty, the level that means that something is there


class Source(NamedTuple):
    """What makes one channel, or several at once.

    `maker` is a class in this folder. Each instance gets `step(observation)` for each frame of one scene, and returns
    float32 maps (len(names), rows, columns).
    """

    names: tuple[str, ...]
    role: str  # how fusion treats it; see `fusion/fitted.py`
    maker: str
    front_end: str = ""  # the value of `front_end` that offers it, if only one does


SOURCES = (
    Source(("intensity", "color", "orientation"), "contrast", "integral.IntegralChannels", "integral"),
    Source(
        ("achromatic", "red_green", "blue_yellow"),
        "contrast",
        "psychovisual.channel.PsychovisualChannels",
        "psychovisual",
    ),
    Source(("learned",), "gaze", "learned.LearnedChannel"),
    Source(("motion",), "motion", "motion.channel.MotionChannel"),
    Source(("novelty",), "novelty", "novelty.NoveltyChannel"),
)
ROLES = {name: source.role for source in SOURCES for name in source.names}
CHANNELS = tuple(ROLES)
FRONT_ENDS = {source.front_end: source.names for source in SOURCES if source.front_end}


def offered(front_end: str) -> tuple[str, ...]:
    """The channels that can be used with a front end."""
    return tuple(name for source in SOURCES if source.front_end in ("", front_end) for name in source.names)
