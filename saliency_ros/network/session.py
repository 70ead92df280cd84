"""The one inference runtime: onnxruntime, on one CPU thread."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import onnxruntime

from saliency_ros.arrays import Array

_FATAL = 4  # log severity; errors are raised, so they need not be logged too
_DTYPES = {"tensor(float16)": "float16", "tensor(double)": "float64"}


class InferenceSession:
    """Runs a serialized ONNX model, whose external tensors, if any, are in `directory`. It can be pickled."""

    def __init__(self, model: bytes, directory: Path) -> None:
        self._model, self._directory = model, directory
        # ORT_DISABLE_TELEMETRY has no effect if the host program imported onnxruntime before this package.
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, _FATAL
        options.enable_mem_pattern = False  # it would keep a plan for each input shape
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", str(directory))
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
        self.input_dtypes = {node.name: _DTYPES.get(node.type, "float32") for node in self._session.get_inputs()}
        self.output_name: str = self._session.get_outputs()[-1].name

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._model, self._directory)

    def run(self, tensors: Mapping[str, Array]) -> Array:
        """Return the model's last output. `tensors` holds at least its inputs, by name."""
        inputs = {name: tensors[name].astype(dtype, copy=False) for name, dtype in self.input_dtypes.items()}
        return self._session.run([self.output_name], inputs)[0]
