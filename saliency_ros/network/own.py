"""A user's own gaze network."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from saliency_ros.arrays import Array
from saliency_ros.network.session import InferenceSession
from saliency_ros.network.shipped import input_size, planes
from saliency_ros.settings.model import Learned

_INPUT_PIXELS = 240 * 176
_INPUT_MULTIPLE = 16


class OwnNetwork:
    """Raises ValueError for a file that cannot map a frame to one map."""

    def __init__(self, settings: Learned) -> None:
        self._path = Path(settings.file).expanduser()
        self._fixed_size = (settings.width, settings.height) if settings.width else None
        if not self._path.is_file():
            raise ValueError(f"learned.file: there is no file {self._path}")
        try:
            self._session = _load_session(self._path)
        except Exception as error:  # the errors of onnxruntime and protobuf have no narrower base class
            raise ValueError(f"learned.file: cannot load {self._path} as ONNX: {error}") from error
        if len(names := list(self._session.input_dtypes)) != 1:
            raise ValueError(f"learned.file: {self._path} must have one input, but has {names}")
        self.predict(np.full((240, 320, 3), 128, np.uint8))

    def predict(self, bgr: Array) -> Array:
        """Return the log density of gaze, as a 2-D float32 map of any size."""
        size = self._fixed_size or input_size(bgr, _INPUT_PIXELS, _INPUT_MULTIPLE)
        tensors = dict.fromkeys(self._session.input_dtypes, planes(bgr, size))
        try:
            output = np.asarray(self._session.run(tensors), np.float32)
        except Exception as error:
            raise ValueError(
                f"learned.file: {self._path} fails on an input of 1x3x{size[1]}x{size[0]}; if it takes one size, "
                f"set learned.width and learned.height ({error})"
            ) from error
        if output.ndim < 3 or output.size != output.shape[-2] * output.shape[-1] or min(output.shape[-2:]) < 2:
            raise ValueError(f"learned.file: {self._path} must give one map, not an output of shape {output.shape}")
        if not np.isfinite(output).all():
            raise ValueError(f"learned.file: {self._path} gives values that are not finite")
        return output.reshape(output.shape[-2:])


def _load_session(path: Path) -> InferenceSession:
    from saliency_ros.network.onnx_header import clamp_versions, remove_shapes  # only this needs protobuf

    model, directory = remove_shapes(path.read_bytes()), path.absolute().parent
    try:
        return InferenceSession(model, directory)
    except Exception:  # an exporter may declare versions that are newer than the runtime, and use nothing of them
        return InferenceSession(clamp_versions(model), directory)
