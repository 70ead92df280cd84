"""Relaxes what an ONNX file declares about itself, which onnxruntime enforces. The graph's nodes are not changed."""

from __future__ import annotations

from google.protobuf import descriptor_pb2, message_factory

_MAX_IR_VERSION, _MIN_OPSET, _MAX_OPSET = 10, 7, 21  # as read by onnxruntime 1.20.1, the oldest that is supported
_Field = descriptor_pb2.FieldDescriptorProto
_ONE, _LIST = _Field.LABEL_OPTIONAL, _Field.LABEL_REPEATED
# The fields that are edited, with their numbers in the ONNX specification. Protobuf preserves all others.
_SCHEMA = {
    "Model": (("ir_version", 1, _ONE, int), ("graph", 7, _ONE, "Graph"), ("opset_import", 8, _LIST, "Opset")),
    "Opset": (("domain", 1, _ONE, str), ("version", 2, _ONE, int)),
    "Graph": (("input", 11, _LIST, "Value"), ("output", 12, _LIST, "Value"), ("value_info", 13, _LIST, "Value")),
    "Value": (("type", 2, _ONE, "Type"),),
    "Type": (("tensor_type", 1, _ONE, "Tensor"),),
    "Tensor": (("shape", 2, _ONE, "Shape"),),
    "Shape": (),
}


def _build_model_class() -> type:
    file = descriptor_pb2.FileDescriptorProto(name="saliency_ros_onnx.proto", package="saliency_ros_onnx")
    scalar_types = {int: _Field.TYPE_INT64, str: _Field.TYPE_STRING}
    for message_name, fields in _SCHEMA.items():
        message = file.message_type.add(name=message_name)
        for name, number, label, kind in fields:
            field = message.field.add(name=name, number=number, label=label)
            if isinstance(kind, str):
                field.type, field.type_name = _Field.TYPE_MESSAGE, f".{file.package}.{kind}"
            else:
                field.type = scalar_types[kind]
    return message_factory.GetMessages([file])[f"{file.package}.Model"]


_Model = _build_model_class()


def remove_shapes(serialized: bytes) -> bytes:
    """Return the model without declared shapes. Exporters declare the size of their example input."""
    model = _Model()
    model.ParseFromString(serialized)
    for value in (*model.graph.input, *model.graph.output, *model.graph.value_info):
        if value.type.HasField("tensor_type"):
            value.type.tensor_type.ClearField("shape")
    return model.SerializeToString()


def clamp_versions(serialized: bytes) -> bytes:
    """Return the model with IR and opset versions that every supported onnxruntime accepts."""
    model = _Model()
    model.ParseFromString(serialized)
    model.ir_version = min(model.ir_version, _MAX_IR_VERSION)
    for opset in model.opset_import:
        if opset.domain in ("", "ai.onnx"):
            opset.version = min(max(opset.version, _MIN_OPSET), _MAX_OPSET)
    return model.SerializeToString()
