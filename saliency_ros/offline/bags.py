"""A ROS 1 or ROS 2 bag as a recording: one camera, and the topics that steered one node."""

from __future__ import annotations

import heapq
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import zstandard

from saliency_ros.imaging.files import DEFAULT_RATE, writing
from saliency_ros.imaging.layouts import is_depth
from saliency_ros.offline.bag_messages import deserialize
from saliency_ros.offline.bag_pieces import COMPRESSED, arrange, plain_name
from saliency_ros.offline.bag_storage import Record, Storage, open_storage
from saliency_ros.offline.bag_topics import Topics
from saliency_ros.offline.events import DamageError, Picture, Recording, Steering
from saliency_ros.runtime.ports import Port
from saliency_ros.runtime.session import seconds

_FAULTS_NAMED = 10


def open_bag(path: Path, files: list[Path], topic: str | None, node: str | None) -> Recording:
    """`files` are the storage files in or at `path`. `topic` and `node` choose, if the bag has several."""
    with ExitStack() as stack:
        bag = _Bag(*arrange(path, files), stack)
        if not bag.types:
            raise ValueError(f"cannot read {path} as a bag: {bag.damage or 'it holds no messages'}")
        topics = Topics(bag.types, node)
        try:
            camera = topics.camera(topic, bag.is_depth)
        except ValueError as error:
            raise ValueError(f"{error}\nAlso, {bag.damage}" if bag.damage else error) from None
        frames = bag.counts[camera]
        rate = (frames - 1) / bag.duration if frames > 1 and bag.duration else DEFAULT_RATE
        return Recording(_events(bag, camera, topics.steering(camera), stack.pop_all()), frames, rate)


def _events(bag: _Bag, camera: str, steering: dict[str, Port], stack: ExitStack) -> Iterator[Picture | Steering]:
    with stack:
        for topic, message in bag.messages({camera, *steering}):
            if topic == camera:
                yield Picture(seconds(message.header.stamp), message)
            else:
                yield Steering(topic, steering[topic].accept, message)
    if bag.damage:
        raise DamageError(bag.damage)


class _Bag:
    """Reads all that can be read of each piece, and keeps a note of the rest."""

    def __init__(self, files: list[Path], missing: list[str], stack: ExitStack) -> None:
        self.types: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        self.duration = 0.0  # seconds
        self._faults = dict.fromkeys(missing, "is missing")
        self._pieces: dict[str, tuple[Storage, set[str]]] = {}
        for file in files:
            if file.exists() and not file.stat().st_size:
                self._faults[file.name] = "is empty"
            else:
                self._add(file.name, self._unpacked(file, stack) if file.suffix == COMPRESSED else file)

    @property
    def damage(self) -> str:
        """What has been found wrong so far, or nothing."""
        faults = [f"{name} {fault}" for name, fault in self._faults.items()]
        more = [f"and {len(faults) - _FAULTS_NAMED} more"] if len(faults) > _FAULTS_NAMED else []
        return "; ".join(faults[:_FAULTS_NAMED] + more)

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, Any]]:
        """Yield topics and messages in the order of recording."""
        pieces = [self._records(name, topics) for name in self._pieces]
        # The pieces of a ROS 2 bag follow one another, but ROS 1 bags may have been recorded side by side.
        side_by_side = all(name.endswith(".bag") for name in self._pieces)
        for record in heapq.merge(*pieces, key=lambda each: each.time) if side_by_side else chain(*pieces):
            with self._noting(f"a message on {record.topic}"):
                yield record.topic, deserialize(record)

    def is_depth(self, topic: str) -> bool:
        """Goes by the first message."""
        for _, message in self.messages({topic}):
            return is_depth(message.encoding if hasattr(message, "encoding") else message.format)
        return False

    def _add(self, name: str, file: Path) -> None:
        topics: set[str] = set()
        first, last = float("inf"), 0
        with self._noting(name):
            storage = open_storage(file)
            self._pieces[name] = storage, topics
            for span in storage.spans():
                if span.messages:
                    topics.add(span.topic)
                    self.types[span.topic] = span.type
                    self.counts[span.topic] += span.messages
                    first, last = min(first, span.start), max(last, span.end)
        self.duration += max(last - first, 0) / 1e9

    def _records(self, name: str, topics: Collection[str]) -> Iterator[Record]:
        storage, held = self._pieces[name]
        if wanted := held.intersection(topics):
            with self._noting(name):
                yield from (record for record in storage.records(wanted) if record.type == self.types[record.topic])

    def _unpacked(self, file: Path, stack: ExitStack) -> Path:
        """Both formats are read out of order, which takes a plain copy."""
        copy = Path(stack.enter_context(tempfile.TemporaryDirectory())) / plain_name(file)
        with file.open("rb") as source, writing(copy), copy.open("wb") as target:
            try:
                zstandard.ZstdDecompressor().copy_stream(source, target)
            except zstandard.ZstdError as error:
                self._faults[file.name] = f"is damaged ({error})"
        return copy

    @contextmanager
    def _noting(self, name: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # each library has errors of its own
            hint = "; `rosbag reindex` may mend it" if name.endswith(".bag") else ""
            self._faults.setdefault(name, f"is damaged or cut off ({str(error) or type(error).__name__}){hint}")
