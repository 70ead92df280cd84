"""What a recording holds."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple


class Picture(NamedTuple):
    stamp: float
    content: Any  # an array, an image message, or a function that reads an array and may raise ValueError


class Steering(NamedTuple):
    topic: str
    accept: Any  # that of its port
    message: Any


class Recording(NamedTuple):
    events: Iterator[Picture | Steering]
    frames: int  # as the file claims, or 0
    rate: float


class DamageError(Exception):
    """A part of the recording is missing or unreadable. It is raised after all the rest has been read."""
