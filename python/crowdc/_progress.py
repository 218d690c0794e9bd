"""The progress bar."""

import sys
from typing import Self


class Progress:
    """Unless `is_shown` says otherwise, it shows in a terminal or a notebook, once the work has taken a second."""

    def __init__(self, is_shown: bool | None, total: int, unit: str, done: int = 0) -> None:
        self._bar = None
        self._has_drawn = bool(is_shown)
        is_watched = "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
        if is_watched if is_shown is None else is_shown:
            from tqdm import tqdm

            self._bar = tqdm(total=total, initial=done, unit=unit, leave=False, delay=0 if is_shown else 1)

    def update(self, done: int) -> None:
        if self._bar is not None and self._bar.update(done - self._bar.n):
            self._has_drawn = True

    def print(self, text: str) -> None:
        """Prints to the standard output, and keeps the bar out of the way."""
        if self._bar is not None and self._has_drawn:
            self._bar.clear()
        print(text, end="")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar is not None:
            self._bar.close()
