"""The arrays that a world and an interpolator give of all agents."""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _native
from ._data import Floats

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Bodies:
    _native: _native.World | _native.Interpolator

    def _floats(self, field: str, *row: int) -> Floats:
        import numpy as np

        return np.frombuffer(self._native.bodies(field)).reshape(-1, *row)

    @property
    def ids(self) -> NDArray[np.int64]:
        """The agents' ids, in rising order. None is used twice."""
        return self._floats("id").view("int64")

    @property
    def positions(self) -> Floats:
        """N by 3: x, y and height."""
        return self._floats("position", 3)

    @property
    def headings(self) -> Floats:
        """N by 2: the directions in which they face, of unit length."""
        return self._floats("heading", 2)
