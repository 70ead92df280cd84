"""`saliency run`."""

from __future__ import annotations

import signal
import sys
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from saliency_ros.offline.events import DamageError, Picture, Recording, Steering
from saliency_ros.offline.results import ResultWriter
from saliency_ros.runtime.session import Session
from saliency_ros.settings import Settings

INTERRUPTED = 130
_HOPELESS = 100  # frames refused from the start
_MESSAGES = 5  # of each kind


def replay(recording: Recording, settings: Settings, out: Path, earlier: list[Path], save_maps: bool) -> int:
    """Write the results to `out`, in place of the `earlier` ones, and return the exit code."""
    session, notes, code = Session(settings), _Notes(), 0
    rate = min(recording.rate, settings.max_rate or recording.rate)
    writer = ResultWriter(out, earlier, rate, settings.maps if save_maps else None)
    with (
        _interruption() as interrupted,
        writer,
        tqdm(total=recording.frames or None, unit="frame", disable=None) as progress,
    ):
        try:
            for event in recording.events:
                if isinstance(event, Steering):
                    _steer(session, event, notes)
                else:
                    _show(session, event, writer, notes)
                    progress.update()
                if interrupted.is_set():
                    notes.add("Stopped", "interrupted; what was done is kept")
                    code = INTERRUPTED
                    break
                if not writer.processed and writer.frames >= _HOPELESS:
                    break
        except DamageError as error:
            notes.add("Incomplete", f"{error}; what was done is kept")
            code = 1
    if not writer.processed:
        raise ValueError(f"no frame could be used: {notes.first or 'the recording is empty'}")
    dropped = f", {notes.counts['Dropped']} of them dropped" if notes.counts["Dropped"] else ""
    print(f"{writer.frames} frames{dropped}; results are in {out}")
    return code


class _Notes:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.first = ""

    def add(self, kind: str, text: str) -> None:
        self.counts[kind] += 1
        self.first = self.first or text
        if self.counts[kind] <= _MESSAGES:
            more = " (no more of these are shown)" if self.counts[kind] == _MESSAGES else ""
            tqdm.write(f"{kind}: {text}{more}", sys.stderr)


@contextmanager
def _interruption() -> Iterator[threading.Event]:
    """Signals take effect between frames, so that all files end on the same one."""
    interrupted = threading.Event()
    before = {number: signal.signal(number, lambda *_: interrupted.set()) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield interrupted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _show(session: Session, picture: Picture, writer: ResultWriter, notes: _Notes) -> None:
    try:
        content = picture.content() if callable(picture.content) else picture.content
        result = session.frame(content, picture.stamp)
    except ValueError as error:
        notes.add("Dropped", f"frame {writer.frames}: {error}")
        writer.add_unused(picture.stamp, "dropped")
        return
    if result is None:
        writer.add_unused(picture.stamp, "skipped")
        return
    if result.restarted:
        notes.add("Reset", f"stamps jump back at frame {writer.frames}")
    writer.add(picture.stamp, result)


def _steer(session: Session, event: Steering, notes: _Notes) -> None:
    try:
        event.accept(session, event.message)
    except ValueError as error:
        notes.add("Refused", f"{event.topic}: {error}")
