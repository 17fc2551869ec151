"""The progress bar of long calls."""

import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from .arguments import Progress

PROGRESS_DELAY_SECONDS = 0.5


class _ProgressBar:
    def __init__(self, unit: str) -> None:
        self._visible_time = time.monotonic() + PROGRESS_DELAY_SECONDS
        self._format: dict[str, Any] = {"unit": unit, "unit_scale": bool(unit), "leave": False, "disable": None}
        self._stage = ""
        self._bar: Any = None

    def update(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() < self._visible_time:
            return
        if stage != self._stage:
            from tqdm.auto import tqdm

            self.close()
            self._stage = stage
            self._bar = tqdm(desc=stage, initial=done, total=total or None, **self._format)
        self._bar.update(done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


@contextmanager
def open_progress(progress: bool | Progress, unit: str = "") -> Iterator[Progress]:
    """Yield the callback for the keyword `progress`."""
    if callable(progress):
        yield progress
    elif not progress:
        yield lambda stage, done, total: None
    else:
        with closing(_ProgressBar(unit)) as bar:
            yield bar.update
