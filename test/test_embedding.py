"""The model inside another program, which copies it, writes to its results and sets NumPy's error state."""

import copy
import pickle
import warnings
from pathlib import Path

import cv2
import numpy as np
import pytest

from saliency_ros import Attention
from tools.rig import messages
from tools.rig.scenes import FACE, THREE, discs, only, photo, settings, texture, wall, watch

pytestmark = pytest.mark.compatibility

CLIP = [discs([(x + 5 * index, y) for x, y in THREE], on=texture(3 * index)) for index in range(26)]
CUSTOM_NETWORK = {"learned.file": str(Path(__file__).with_name("redness.onnx"))}
CONFIGURATIONS = {
    "default": settings(),
    "custom network": settings(CUSTOM_NETWORK),
    "le_meur": settings(file="le_meur"),
    "perreira": settings(file="perreira"),
}
each_configuration = pytest.mark.parametrize("configuration", CONFIGURATIONS.values(), ids=CONFIGURATIONS)


def copy_by_pickle(value):
    return pickle.loads(pickle.dumps(value))


def summarize_result(result):
    maps = {name: values.tobytes() for name, values in result.maps.items()}
    return maps, result.focus, list(result.regions), result.activity, result.hold


def send_commands(attention, index):
    """Return the arrays that the commands of frame `index` pass in."""
    if index == 3:
        mask, prior, example = 255 - only((40, 440)), only(THREE[0], 300) // 2 + 100, CLIP[0][110:170, 100:160].copy()
        attention.set_mask(mask)
        attention.set_top_down(prior)
        attention.search(example)
        return [mask, prior, example]
    if index == 8:
        attention.ignore((THREE[2][0] + 30, THREE[2][1]), stamp=6 / 30)
        attention.hold((THREE[1][0] + 20, THREE[1][1]), stamp=4 / 30)
    return []


def run_clip(attention, after_step=lambda arrays, result: None, before_step=lambda attention: attention):
    summaries = []
    for index, frame in enumerate(image.copy() for image in CLIP):
        arrays = send_commands(attention, index)
        attention = before_step(attention)
        result = attention.step(frame, index / 30)
        summaries.append(summarize_result(result))
        after_step([frame, *arrays], result)
    assert result.hold == "holding"
    return summaries


@each_configuration
@pytest.mark.parametrize("duplicate", [copy.deepcopy, copy_by_pickle])
def test_a_copy_of_the_model_continues_exactly_and_independently(configuration, duplicate):
    def replace_with_copy(original):
        duplicated = duplicate(original)
        original.step(photo(), 5.0)
        return duplicated

    assert run_clip(Attention(configuration), before_step=replace_with_copy) == run_clip(Attention(configuration))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, copy_by_pickle])
@pytest.mark.parametrize("encoding", ["array", "jpeg", "rgb8", "mono16", "bayer_rggb8", "nv12"])
def test_a_result_can_be_copied(encoding, duplicate):
    image = cv2.resize(photo(), (1280, 960))
    if encoding != "array":
        image = messages.compressed(image) if encoding == "jpeg" else messages.image(image, encoding)
    (result,) = watch([image])
    duplicated = duplicate(result)
    assert summarize_result(duplicated) == summarize_result(result) and result.regions
    np.testing.assert_array_equal(duplicated.frame.full(), result.frame.full())


@each_configuration
def test_writing_to_inputs_and_results_changes_no_later_step(configuration):
    def overwrite_arrays(inputs, result):
        frame = result.frame
        images = [frame.cells, frame.half_grey, frame.grey, frame.bgr, frame.full()]
        for array in (*inputs, *result.maps.values(), *images, *([] if result.mask is None else [result.mask])):
            array[...] = 0
        result.regions.clear()

    assert run_clip(Attention(configuration), overwrite_arrays) == run_clip(Attention(configuration))


@each_configuration
def test_the_hosts_floating_point_settings_change_no_result(configuration):
    def run_scenes():
        attention = Attention(configuration)
        summaries = run_clip(attention)
        attention.set_top_down(np.array([[1e300, 1e-300]]))
        for index, frame in enumerate([wall(0), wall(0), photo(), photo(), wall(255), photo(), photo()]):
            attention.hold(FACE)
            summaries.append(summarize_result(attention.step(frame, 1 + 20 * index)))
            attention.work_ahead()
        return summaries

    expected = run_scenes()
    with np.errstate(all="raise"), warnings.catch_warnings():
        warnings.simplefilter("error", RuntimeWarning)
        assert run_scenes() == expected
        assert set(np.geterr().values()) == {"raise"}
