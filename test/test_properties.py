"""Whatever comes in is handled, or refused with a ValueError."""

import gc
import re
import reprlib
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from sensor_msgs.msg import Image

from saliency_ros import Attention, Settings
from saliency_ros.objects.directions import MAX_REMEMBERED
from saliency_ros.objects.tracker import MAX_TRACKS
from saliency_ros.settings import SPECS
from saliency_ros.steering.history import FRAMES, Moment
from saliency_ros.steering.ignore import MAX_IGNORED
from tools.rig import messages
from tools.rig.scenes import THREE, discs, photo, texture, wall
from tools.rig.soak import random_value

ATTENTION = Attention()
CLIP = [discs([(x + 9 * at, y) for x, y in THREE], on=texture(4 * at)) for at in range(6)]
SMALL = photo()[::8, ::8]


def assert_sound(result):
    width, height = result.frame.source_size
    for name, values in result.maps.items():
        assert values.dtype == np.float32 and values.min() >= 0 and values.max() <= 1, name
    if result.focus:
        assert 0 <= result.focus.x < width and 0 <= result.focus.y < height and 0 <= result.focus.score <= 1
    for box in result.regions:
        assert 0 <= box.x < box.x + box.width <= width and 0 <= box.y < box.y + box.height <= height
        assert all(0 <= value <= 1 for value in (box.score, box.motion, box.novelty, box.match))
    assert len({box.id for box in result.regions}) == len(result.regions)
    assert (result.direction is not None) == (result.hold == "out of view")
    assert result.direction is None or (result.focus is None and abs(np.linalg.norm(result.direction) - 1) < 1e-6)


def step_or_get_error(message, stamp):
    """Return the refusal's message, or None after checking the result."""
    try:
        result = ATTENTION.step(message, stamp)
    except ValueError as error:
        return str(error)
    assert_sound(result)
    assert result.frame.full().dtype == np.uint8
    return None


def list_image_faults(message):
    """Return, for each fault that a raw image has, the text that names it."""
    width, height, step, encoding, size = (
        message.width,
        message.height,
        message.step,
        message.encoding,
        len(message.data),
    )
    if encoding not in messages.ENCODINGS:
        return [f"encoding {encoding!r} " + ("is a depth image" if encoding else "is not supported")]
    if encoding == "nv24":
        step = width if size == 3 * width * height else step
        layout_faults = {
            f"needs a step of {width} or more": step < width or size < 3 * step * height - 2 * (step - width)
        }
    else:
        samples = messages.samples(wall(size=(2, 2)), encoding)
        row_bytes, row_count = width * samples[0].nbytes // 2, height * len(samples) // 2
        is_subsampled = "yu" in encoding or "yv" in encoding or "nv" in encoding
        layout_faults = {
            "has an odd side": is_subsampled and (width % 2 or ("nv" in encoding and height % 2)),
            f"has step {step}, but a row takes {row_bytes} bytes": step < row_bytes,
            f"needs {step * row_count} bytes, but has {size}": size < step * (row_count - 1) + row_bytes,
        }
    faults = layout_faults | {
        f"{width}x{height}, under the minimum of 16x16": min(width, height) < 16,
        f"{width}x{height}, over the limit of 64 megapixels": width * height > 64e6,
    }
    return [text for text, applies in faults.items() if applies]


sides = st.integers(0, 90) | st.sampled_from([16, 17, 18, 1300, 2**32 - 1])


@settings(max_examples=400)
@given(st.sampled_from([*messages.ENCODINGS, "", "32FC1"]), sides, sides, st.integers(0, 9), st.booleans(), st.floats())
@pytest.mark.compatibility
def test_an_image_message_is_refused_only_for_a_fault_that_it_has(encoding, width, height, depth, big_endian, stamp):
    step = min(width * depth + height % 3, 2**32 - 1)
    message = Image(encoding=encoding, width=width, height=height, step=step, is_bigendian=int(big_endian))
    message.data.frombytes(np.random.default_rng(step).bytes(min(step * height * 3 // 2, 4_000_000)))
    faults = list_image_faults(message) + [f"finite number of seconds, not {stamp!r}"] * (not abs(stamp) < 1e300)
    error = step_or_get_error(message, stamp)
    assert (error is not None and any(fault in error for fault in faults)) if faults else error is None


@settings(max_examples=150)
@given(st.sampled_from(["jpeg", "png"]), st.dictionaries(st.integers(0, 700), st.integers(0, 255), max_size=3))
@pytest.mark.compatibility
def test_any_damaged_compressed_image(format_, damage):
    message = messages.compressed(SMALL, format_)
    for at, value in damage.items():
        message.data[at] = value
    size, error = len(message.data), step_or_get_error(message, 1)
    causes = rf"of {size} bytes is broken|{size} compressed bytes are neither JPEG|\d+x\d+, (under|over) the"
    assert error is None or (damage and re.search(causes, error))


@given(arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=1, max_dims=3, min_side=0)), st.booleans())
@pytest.mark.compatibility
def test_any_top_down_map_or_mask(values, as_mask):
    attention = Attention(Settings(channels=("spatial", "motion")))
    with suppress(ValueError):
        attention.set_mask(values) if as_mask else attention.set_top_down(values)
    for at, frame in enumerate(CLIP[:2]):
        assert_sound(attention.step(frame, at / 30))


@given(st.sampled_from(list(SPECS)), st.none() | st.floats() | st.integers() | st.text() | st.lists(st.text()))
def test_any_value_of_a_setting(name, value):
    try:
        assert isinstance(Settings().updated({name: value}), Settings)
    except ValueError as error:
        assert name in str(error)


@given(st.integers(0, 10**6), st.lists(st.sampled_from([0, 1e-9, 1 / 30, 0.5, 1e9, -1]), min_size=12, max_size=12))
def test_no_accepted_setting_breaks_the_model(seed, gaps):
    rng = np.random.default_rng(seed)
    fixed = ("channels", "learned.width", "learned.height", "working_width")
    changes = {name: random_value(spec, rng) for name, spec in SPECS.items() if name not in fixed}
    channels = [
        str(name) for name in rng.permutation(["spatial", "learned", "motion", "novelty"])[: rng.integers(1, 5)]
    ]
    attention = Attention(
        Settings().updated(changes | {"channels": channels, "working_width": int(rng.integers(128, 300))})
    )
    for at, stamp in enumerate(np.cumsum(gaps)):
        assert_sound(attention.step(CLIP[at % len(CLIP)], stamp))
        if at == 6:
            attention.hold(THREE[0])
            attention.ignore(THREE[1])
            attention.search(SMALL)


pixels = st.integers(-20, 660) | st.sampled_from([-0.5, 0, 1e-9, 479.9, 480, 639.9, 640, 1e12])
anything = st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3) | st.complex_numbers()
targets = st.one_of(
    st.tuples(pixels, pixels),
    st.tuples(pixels, pixels, pixels, pixels),
    st.integers(0, 6),
    st.recursive(anything, lambda inner: st.lists(inner, max_size=5)),
    arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, max_dims=2, min_side=0)),
)
stamps = st.none() | st.floats(0, 1) | anything
VIEWS = [*CLIP, SMALL, CLIP[0][:100], CLIP[0][..., 0], np.zeros_like(CLIP[0])]
views = st.integers(0, len(VIEWS) - 1)


def list_command_faults(target, stamp):
    """Return the texts that could name a fault of this command, each with the value that was given."""
    faults = [f"finite number of seconds, not {stamp!r}", f"in finite numbers, not {reprlib.repr(target)}"]
    faults.append(f"there is no object with the id {target}:")
    with suppress(TypeError, ValueError):
        faults.append(f"the stamp {stamp:.3f} is before the oldest frame")
    with suppress(TypeError, ValueError, OverflowError):
        values = [f"{float(value):g}" for value in target]
        faults += [f"({', '.join(values)}) is outside the frame", f"is empty: its size is {'x'.join(values[2:])}"]
    return faults


@given(st.lists(st.tuples(st.sampled_from(["hold", "ignore"]), targets, stamps, views), min_size=3, max_size=6))
def test_any_target_and_stamp(commands):
    attention = Attention()
    attention.step(CLIP[0], 0)
    for at, (command, target, stamp, view) in enumerate(commands, start=1):
        for when in (stamp, None):
            try:
                getattr(attention, command)(target, stamp=when)
            except ValueError as error:
                assert any(fault in str(error) for fault in list_command_faults(target, when))
        assert_sound(attention.step(VIEWS[view], at / 10))


example_sides = st.integers(0, 40) | st.sampled_from([4, 700])
examples = st.one_of(
    arrays.arrays(arrays.scalar_dtypes(), arrays.array_shapes(min_dims=0, max_dims=4, min_side=0)),
    arrays.arrays(
        np.uint8, st.tuples(example_sides, example_sides) | st.tuples(example_sides, example_sides, st.integers(1, 4))
    ),
    st.builds(lambda rows, columns: CLIP[0][120 : 120 + rows, 110 : 110 + columns][::-1], example_sides, example_sides),
    anything,
)


@given(examples, views)
def test_any_example(example, view):
    attention = Attention()
    with suppress(ValueError):
        attention.search(example)
    for at in range(3):
        assert_sound(attention.step(VIEWS[view], at / 30))


def test_what_is_kept_stays_bounded_under_a_flood_of_commands():
    def alive(kind):
        gc.collect()
        return sum(type(each) is kind for each in gc.get_objects())

    attention, rng, moments = Attention(), np.random.default_rng(0), alive(Moment)
    attention.search(SMALL)
    for at in range(2 * FRAMES):
        assert_sound(attention.step(texture(450 * np.sin(at / 25)), at / 30))
        attention.hold(tuple(rng.uniform(20, 400, 4)))
        attention.ignore_each([(*rng.uniform(0, 460, 2), 20, 20) for _ in range(2)])
    attention.step(texture(450 * np.sin(at / 25)), at / 30)
    tracker = attention._tracker
    assert MAX_IGNORED / 2 < sum(track.ignored_until > 0 for track in tracker.every()) <= MAX_IGNORED
    assert len(tracker.tracks) <= 2 * MAX_TRACKS + MAX_IGNORED and len(tracker.directions.tracks()) <= MAX_REMEMBERED
    assert alive(Moment) - moments <= FRAMES
