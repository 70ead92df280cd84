"""The model's parameters, by component. Each group's docstring heads its table in the docs."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from saliency_ros.channels import CHANNELS, FRONT_ENDS, offered
from saliency_ros.settings.schema import setting

_PSYCHOVISUAL = "`front_end` is psychovisual"
_DEFAULT_SELECTOR = "`dynamics.selector` is prey_predator"
_PREDATORS = "`dynamics.selector` is not winner_takes_all"
_WINNER = "`dynamics.selector` is winner_takes_all"


def _weight(channel: str) -> Any:
    return setting(1.0, f"Weight of `{channel}`", (0, 1), when="that channel is in use")


@dataclass(frozen=True)
class Weights:
    """How much each channel counts"""

    intensity: float = _weight("intensity")
    color: float = _weight("color")
    orientation: float = _weight("orientation")
    achromatic: float = _weight("achromatic")
    red_green: float = _weight("red_green")
    blue_yellow: float = _weight("blue_yellow")
    learned: float = _weight("learned")
    motion: float = _weight("motion")
    novelty: float = _weight("novelty")


@dataclass(frozen=True)
class Retina:
    """The retinal filter"""

    reach: float = setting(
        0.0,
        "See fine detail only this near the focus, as a share of the longer side; 0 sees it everywhere",
        (0, 1),
        when="a spatial channel is in use",
    )


@dataclass(frozen=True)
class Psychovisual:
    """The psychovisual front end, in which one pattern can hide (mask) another"""

    masking_slope: float = setting(
        0.65, "How strongly a band of brightness masks itself (s)", (0, 1), when=_PSYCHOVISUAL
    )
    channel_masking: float = setting(0.02, "Masking by the component's other bands", (0, 10), when=_PSYCHOVISUAL)
    component_masking: float = setting(0.02, "Masking by the other colour components", (0, 10), when=_PSYCHOVISUAL)


@dataclass(frozen=True)
class Learned:
    """The network"""

    file: str = setting("", "Your own ONNX network for the gaze map", live=False, when="`learned` is in use")
    width: int = setting(
        0,
        "Its input width, if it takes one size; 0 follows the frame",
        (0, 2048),
        live=False,
        when="`learned.file` is set",
    )
    height: int = setting(
        0, "Its input height; set both or neither", (0, 2048), live=False, when="`learned.file` is set"
    )
    interval: int = setting(
        12,
        "Most frames from one run of the network to the next, while anything changes",
        (1, 30),
        when="`learned` is in use",
    )


@dataclass(frozen=True)
class Motion:
    """The motion channel"""

    camera: str = setting(
        "parallax",
        "What the camera's own motion may explain: a scene with depth, or a flat one as in Le Meur's paper",
        choices=("parallax", "affine"),
    )
    full_speed: float = setting(
        3.0, "Speed against the scene at which the channel reaches 1", (0.1, 80), unit="°/s", when="`motion` is in use"
    )
    smoothing: float = setting(0.1, "Time constant of the channel", (0, 5), unit="s", when="`motion` is in use")


@dataclass(frozen=True)
class Novelty:
    """The novelty channel"""

    fade: float = setting(
        30.0, "Time after which a change has become part of the scene", (1, 3600), unit="s", when="`novelty` is in use"
    )


@dataclass(frozen=True)
class Fusion:
    """From channels to the saliency map"""

    method: str = setting(
        "fitted",
        "Our own, or one of the four in Le Meur's paper",
        choices=("fitted", "coherent", "sum", "global", "local"),
    )
    smoothing: float = setting(0.05, "Time constant of the saliency map", (0, 5), unit="s")


@dataclass(frozen=True)
class Dynamics:
    """What moves the focus. Letters are those of the prey/predator paper"""

    selector: str = setting(
        "prey_predator",
        "Predators whose prey feed on objects; or on one channel each, as in the paper; or winner-takes-all",
        choices=("prey_predator", "prey_per_channel", "winner_takes_all"),
    )
    selectivity: float = setting(
        0.85, "Power of saliency as food; higher keeps to the best places", (0.05, 4), when=_DEFAULT_SELECTOR
    )
    habituation: float = setting(
        0.6, "Share of its food that a place loses when just visited", (0, 0.95), when=_DEFAULT_SELECTOR
    )
    clock: str = setting(
        "stamps", "Advance by 30 steps for each second of stamps, or by one step a frame", choices=("stamps", "frames")
    )
    memory: str = setting(
        "movers",
        "What visits and top-down maps stay on: the scene and whatever moves in it, the scene alone, or the pixels",
        choices=("movers", "scene", "camera"),
    )
    center_bias: float = setting(0.0, "Preference for the centre of the image (g)", (0, 1))
    entropy: bool = setting(
        False, "Slow the growth of prey whose channel is cluttered (e)", when="`dynamics.selector` is prey_per_channel"
    )
    noise: float = setting(0.35, "Share of noise in the prey's growth (a)", (0, 1), when=_PREDATORS)
    birth_rate: float = setting(0.007, "Prey's birth rate (b)", (0, 0.1), when=_PREDATORS)
    prey_mortality: float = setting(0.3, "Prey's death rate (m_C)", (0, 3), when=_PREDATORS)
    predator_mortality: float = setting(0.5, "Predators' death rate (m_I)", (0, 3), when=_PREDATORS)
    predation: float = setting(0.025, "Predation rate (s)", (0, 1), when=_PREDATORS)
    diffusion: float = setting(0.1, "Spread of both populations (f)", (0, 1), when=_PREDATORS)
    positive_feedback: float = setting(0.001, "Extra growth of large populations (w)", (0, 0.1), when=_PREDATORS)
    step_size: float = setting(0.33, "Size of an Euler iteration", (0.01, 1), when=_PREDATORS)
    iterations: int = setting(3, "Euler iterations in a step", (1, 10), when=_PREDATORS)


@dataclass(frozen=True)
class Inhibition:
    """Winner-takes-all"""

    period: float = setting(0.3, "Time before the winner is inhibited", (0.01, 10), unit="s", when=_WINNER)
    radius: float = setting(0.1, "Inhibited radius, as a share of the longer side", (0.01, 1), when=_WINNER)
    recovery: float = setting(1.0, "Time constant of recovery", (0.01, 60), unit="s", when=_WINNER)


@dataclass(frozen=True)
class FocusRule:
    """When the focus moves"""

    threshold: float = setting(0.02, "Least value of some channel that can hold the focus", (0, 1))
    hysteresis: float = setting(0.2, "Share by which a rival's interest must exceed the focus's", (0, 10))
    min_dwell: float = setting(0.25, "Least time on a target, as long as it stays in sight", (0, 60), unit="s")
    snap: bool = setting(True, "Keep the focus on its target's saliency peak")


@dataclass(frozen=True)
class Feedback:
    """Exploring and staying, by the visited map"""

    gain: float = setting(0.0, "-1 explores what has not been visited, and +1 stays on the target", (-1, 1))
    strength: float = setting(
        6.0, "Power of the feedback map R; the paper has 1", (0.1, 8), when="`feedback.gain` is not 0"
    )
    radius: float = setting(
        0.2, "Radius of a visit, as a share of the longer side; it also covers its object", (0.02, 2)
    )
    forgetting: float = setting(0.97, "Share of the visited map that is kept after 1/30 s", (0, 1))


@dataclass(frozen=True)
class TopDown:
    """Top-down maps"""

    file: str = setting("", "An image to use as a top-down map that is fixed to the camera and never expires")
    timeout: float = setting(2.0, "Life of a top-down map that was sent, by frame stamps", (0.01, 86400), unit="s")


@dataclass(frozen=True)
class Mask:
    """The mask"""

    file: str = setting("", "An image whose black pixels have no say in anything; it adds to `~/mask`")


@dataclass(frozen=True)
class Ignore:
    """Ignoring objects"""

    timeout: float = setting(30.0, "How long each object is ignored, by frame stamps", (0.01, 86400), unit="s")


@dataclass(frozen=True)
class Search:
    """Searching by example"""

    file: str = setting("", "An image of the thing to look for; `~/search` replaces it")


@dataclass(frozen=True)
class Regions:
    """Boxes"""

    count: int = setting(3, "Most boxes in a frame", (0, 32))
    min_score: float = setting(0.05, "Least score of a box, other than the focus's", (0, 1))
    max_area: float = setting(
        0.0, "Most that the boxes' areas may add up to, as a share of the frame; 0 is no cap", (0, 32)
    )
    padding: float = setting(0.0, "Margin on each side, as a share of the box's size", (0, 2))
    min_size: int = setting(8, "Least width and height, in source pixels", (1, 8192), unit="px")


@dataclass(frozen=True)
class ModelSettings:
    """What the model looks at"""

    front_end: str = setting(
        "integral",
        "What makes the spatial channels: box contrasts, or Le Meur's model of the eye",
        choices=tuple(FRONT_ENDS),
        live=False,
    )
    channels: tuple[str, ...] = setting(
        ("spatial", "learned", "motion", "novelty"),
        "The channels in use; `spatial` stands for the front end's three",
        choices=("spatial", *CHANNELS),
        live=False,
    )
    working_width: int = setting(
        320, "Width that a 4:3 frame is shrunk to; other shapes get the same area", (128, 1280), unit="px", live=False
    )
    pixels_per_degree: float = setting(32.0, "Working pixels in a degree of visual angle", (8, 64))
    seed: int = setting(0, "Seed of the noise in the prey's growth", (0, 2**31 - 1), when=_PREDATORS)
    weights: Weights = field(default_factory=Weights)
    retina: Retina = field(default_factory=Retina)
    psychovisual: Psychovisual = field(default_factory=Psychovisual)
    learned: Learned = field(default_factory=Learned)
    motion: Motion = field(default_factory=Motion)
    novelty: Novelty = field(default_factory=Novelty)
    fusion: Fusion = field(default_factory=Fusion)
    regions: Regions = field(default_factory=Regions)
    top_down: TopDown = field(default_factory=TopDown)
    mask: Mask = field(default_factory=Mask)
    ignore: Ignore = field(default_factory=Ignore)
    search: Search = field(default_factory=Search)
    feedback: Feedback = field(default_factory=Feedback)
    focus: FocusRule = field(default_factory=FocusRule)
    dynamics: Dynamics = field(default_factory=Dynamics)
    inhibition: Inhibition = field(default_factory=Inhibition)

    @property
    def channel_names(self) -> tuple[str, ...]:
        """The channels in use, in the order in which they are stacked."""
        wanted = {*self.channels, *(FRONT_ENDS[self.front_end] if "spatial" in self.channels else ())}
        return tuple(name for name in CHANNELS if name in wanted)

    def check_together(self) -> None:
        """Raise ValueError for values that are each accepted, but do not go together."""
        own = ("spatial", *offered(self.front_end))
        for channel in self.channels:
            if channel not in own:
                raise ValueError(f"channels has {channel!r}, but front_end {self.front_end} offers {', '.join(own)}")
        if bool(self.learned.width) != bool(self.learned.height):
            raise ValueError("learned.width and learned.height must both be set, or both be 0")
