"""Pictures and films, which are drawn on the CPU under an orthographic camera."""

import base64
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._arrays import AnyPath, floats, integers, vector
from .errors import InputError

if TYPE_CHECKING:
    from .simulation import Simulation


class Camera:
    """What is to differ from the ``view`` of a scene.

    ``size`` is the width and the height in pixels, and ``angles`` the azimuth and the elevation in
    rad. ``strain`` colours cloth on a scale up to that, or with ``"auto"`` on one that fits. The
    camera frames everything, unless it has a ``centre``. It then shows ``span`` metres across the
    shorter side, from that far away.
    """

    def __init__(
        self,
        size: Sequence[int] | None = None,
        angles: ArrayLike | None = None,
        strain: float | Literal["auto"] | None = None,
        centre: ArrayLike | None = None,
        span: float = 1.0,
    ) -> None:
        if size is not None and (np.shape(size) != (2,) or integers(size, "size").min() < 0):
            raise InputError(f"size is {size}, but must be a width and a height in pixels")
        self.size = None if size is None else [int(it) for it in size]
        self.angles = None if angles is None else floats(angles, "angles", (2,)).tolist()
        self.strain = 0.0 if strain == "auto" else strain
        self.centre = None if centre is None else vector(centre, "centre")
        self.span = span


class Picture:
    """One frame. A notebook shows it, and ``numpy.asarray`` gives its colours."""

    rgb: NDArray[np.uint8]
    """The colours, with the shape ``(height, width, 3)``."""

    depth: NDArray[np.float32]
    """The distance of each pixel's surface from the plane of the camera in m, or else infinity."""

    def __init__(self, sim: "Simulation", camera: Camera) -> None:
        self._film = Film(camera)
        self._film.record(sim)
        width, height, rgb, depth = self._film._frames.picture(camera)
        self.rgb, self.depth = rgb.reshape(height, width, 3), depth.reshape(height, width)

    def __array__(self, dtype: None = None, copy: bool | None = None) -> NDArray[np.uint8]:
        return np.array(self.rgb, dtype)

    def save(self, path: AnyPath) -> None:
        """Writes it as a PNG file."""
        self._film._frames.save(path, self._film.camera, False)

    def _repr_png_(self) -> bytes:
        return self._film._encoded(False)


class Film:
    """Frames under one camera, kept as shapes until they are drawn. A notebook plays it."""

    def __init__(self, camera: Camera | None = None) -> None:
        self.camera, self._frames = camera or Camera(), _native.Film()

    def record(self, sim: "Simulation") -> None:
        """Adds a frame: the simulation as it is now."""
        self._frames.record(sim._scene)

    def save(self, path: AnyPath) -> None:
        """Writes it as a GIF file, which plays in the time of the simulation."""
        self._frames.save(path, self.camera, True)

    def _repr_html_(self) -> str:
        return f'<img src="data:image/gif;base64,{base64.b64encode(self._encoded(True)).decode()}">'

    def _encoded(self, is_gif: bool) -> bytes:
        with TemporaryDirectory() as folder:
            self._frames.save(path := Path(folder, "picture"), self.camera, is_gif)
            return path.read_bytes()
