"""The one array type that annotations use. Docstrings give shapes and ranges."""

from typing import Any

import numpy.typing as npt

Array = npt.NDArray[Any]
