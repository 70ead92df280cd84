"""A user's own ONNX network loads as exporters write it."""

import numpy as np
import pytest

from saliency_ros.network.own import OwnNetwork
from saliency_ros.settings.model import Learned
from tools.rig.scenes import discs, near, peak_of

onnx = pytest.importorskip("onnx", reason="onnx is not installed")
pytestmark = pytest.mark.compatibility

RED_POSITION = (110, 410)
IMAGE = discs([RED_POSITION], [(0, 0, 255)])


def build_model(shape=(1, 3, "height", "width"), dtype="float32", opset=13, ir_version=7, reshape=None):
    """One 8x8 convolution that subtracts blue from red. With `reshape`, it accepts one input size only."""
    helper, element_type = onnx.helper, onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
    tensors = {"kernel": (np.ones((1, 3, 8, 8)) * np.reshape([1, 0, -1], (3, 1, 1)) / 64).astype(dtype)}
    nodes = [helper.make_node("Conv", ["image", "kernel"], ["redness"], strides=[8, 8], kernel_shape=[8, 8])]
    if reshape:
        tensors["shape"] = np.array(reshape, np.int64)
    nodes.append(helper.make_node(*(("Reshape", ["redness", "shape"]) if reshape else ("Relu", ["redness"])), ["map"]))
    graph = helper.make_graph(
        nodes,
        "redness",
        [helper.make_tensor_value_info("image", element_type, shape)],
        [helper.make_tensor_value_info("map", element_type, None)],
        [onnx.numpy_helper.from_array(values, name) for name, values in tensors.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", opset)], ir_version=ir_version)
    return onnx.shape_inference.infer_shapes(model)


def load_network(directory, model, **size):
    (directory / "mine.onnx").write_bytes(model.SerializeToString())
    return OwnNetwork(Learned(file=str(directory / "mine.onnx"), **size))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"shape": (1, 3, 32, 32)},
        {"shape": (8, 3, 224, 224)},
        {"dtype": "float16"},
        {"opset": 6, "ir_version": 4},
        {"opset": 99, "ir_version": 99},
    ],
    ids=str,
)
def test_a_network_runs_at_the_documented_size_whatever_its_file_declares(tmp_path, options):
    log_density = load_network(tmp_path, build_model(**options)).predict(IMAGE)
    assert log_density.shape == (176 // 8, 240 // 8) and log_density.dtype == np.float32
    assert near(peak_of(log_density), RED_POSITION)


def test_weights_that_are_listed_as_inputs_need_no_value(tmp_path):
    model = build_model(opset=9, ir_version=3)
    model.graph.input.append(onnx.helper.make_tensor_value_info("kernel", onnx.TensorProto.FLOAT, (1, 3, 8, 8)))
    assert near(peak_of(load_network(tmp_path, model).predict(IMAGE)), RED_POSITION)


def test_a_network_of_one_size_needs_its_width_and_height(tmp_path):
    model = build_model((1, 3, 96, 128), reshape=(1, 12, 16))
    with pytest.raises(ValueError, match=r"fails on an input of 1x3x176x240.*set learned\.width and learned\.height"):
        load_network(tmp_path, model)
    assert near(peak_of(load_network(tmp_path, model, width=128, height=96).predict(IMAGE)), RED_POSITION)


def test_a_network_with_two_inputs_is_refused(tmp_path):
    model = build_model()
    model.graph.input.append(onnx.helper.make_tensor_value_info("bias", onnx.TensorProto.FLOAT, (1,)))
    with pytest.raises(ValueError, match=r"must have one input, but has \['image', 'bias'\]"):
        load_network(tmp_path, model)


def test_external_tensors_are_read_from_the_models_directory(tmp_path):
    pytest.importorskip("onnxruntime", minversion="1.21")
    onnx.save(build_model(), tmp_path / "mine.onnx", save_as_external_data=True, size_threshold=0, location="weights")
    assert near(peak_of(OwnNetwork(Learned(file=str(tmp_path / "mine.onnx"))).predict(IMAGE)), RED_POSITION)
