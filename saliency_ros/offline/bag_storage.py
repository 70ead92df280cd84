"""The three formats of a bag's files. They hand over bytes, so a topic that nobody reads can do no harm."""

from __future__ import annotations

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from mcap.reader import NonSeekingReader, SeekingReader
from rosbags import rosbag1
from rosbags.typesys.msg import normalize_msgtype


class Span(NamedTuple):
    """Some messages of a topic, which were recorded between two times in nanoseconds."""

    topic: str
    type: str
    messages: int
    start: int
    end: int


class Record(NamedTuple):
    """A message as it is stored. `encoding` is cdr or ros1."""

    time: int
    topic: str
    type: str
    encoding: str
    data: bytes


class Storage(Protocol):
    """Both methods yield what they can of a damaged file, and then raise whatever their library does."""

    def spans(self) -> Iterator[Span]: ...

    def records(self, topics: Collection[str]) -> Iterator[Record]: ...


class _Mcap:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._summary: Any = None
        # A file that was cut off has no summary, and can only be read from its start.
        with file.open("rb") as data, suppress(Exception):
            self._summary = SeekingReader(data).get_summary()

    def spans(self) -> Iterator[Span]:
        summary, totals = self._summary, self._summary and self._summary.statistics
        if totals and totals.channel_message_counts and summary.channels and summary.schemas:
            for key, count in totals.channel_message_counts.items():
                channel = summary.channels[key]
                kind = self._type(summary.schemas.get(channel.schema_id), channel)
                yield Span(channel.topic, kind, count, totals.message_start_time, totals.message_end_time)
        else:
            self._summary = None
            for record in self.records(None):
                yield Span(record.topic, record.type, 1, record.time, record.time)

    def records(self, topics: Collection[str] | None) -> Iterator[Record]:
        indexed = bool(self._summary and self._summary.chunk_indexes)  # or sorting would load the whole file
        with self._file.open("rb") as data:
            reader = SeekingReader(data, validate_crcs=True) if indexed else NonSeekingReader(data, validate_crcs=True)
            for schema, channel, message in reader.iter_messages(topics, log_time_order=indexed):
                kind = self._type(schema, channel)
                yield Record(message.log_time, channel.topic, kind, channel.message_encoding, message.data)

    @staticmethod
    def _type(schema: Any, channel: Any) -> str:
        from_ros = schema and schema.name and channel.message_encoding in ("cdr", "ros1")
        # ROS 1 has no msg/ in its names. rosbags would add one to a service's too.
        return normalize_msgtype(schema.name).replace("/srv/msg/", "/srv/") if from_ros else ""


class _Sqlite:
    def __init__(self, file: Path) -> None:
        self._file = file
        self._order = "messages.id"

    def spans(self) -> Iterator[Span]:
        for time, topic, kind in self._select("timestamp, name, type"):
            yield Span(topic, kind, 1, time, time)
        self._order = "timestamp"  # the file is whole, and so is its index of times

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        return map(Record._make, self._select("timestamp, name, type, serialization_format, data", topics))

    def _select(self, columns: str, topics: Collection[str] = ()) -> Iterator[Any]:
        # A killed recorder leaves its last messages in a log. Without one, SQLite need not write beside the bag.
        mode = "mode=ro" if Path(f"{self._file}-wal").exists() else "immutable=1"
        where = f"WHERE name IN ({', '.join('?' * len(topics))})" if topics else ""
        query = (
            f"SELECT {columns} FROM messages CROSS JOIN topics ON topics.id = topic_id {where} ORDER BY {self._order}"
        )
        with closing(sqlite3.connect(f"{self._file.absolute().as_uri()}?{mode}", uri=True)) as database:
            database.execute("PRAGMA writable_schema = ON")  # or a file that is cut off is refused whole
            yield from database.execute(query, tuple(topics))


class _Ros1:
    def __init__(self, file: Path) -> None:
        self._file = file

    def spans(self) -> Iterator[Span]:
        with rosbag1.Reader(self._file) as bag:
            for each in bag.connections:
                yield Span(each.topic, each.msgtype, each.msgcount, bag.start_time, bag.end_time)

    def records(self, topics: Collection[str]) -> Iterator[Record]:
        with rosbag1.Reader(self._file) as bag:
            for connection, time, data in bag.messages([each for each in bag.connections if each.topic in topics]):
                yield Record(time, connection.topic, connection.msgtype, "ros1", data)


def open_storage(file: Path) -> Storage:
    """Choose the format by the suffix."""
    formats: dict[str, Any] = {".mcap": _Mcap, ".db3": _Sqlite, ".bag": _Ros1}
    return formats[file.suffix](file)
