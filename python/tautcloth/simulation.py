"""A scene that runs."""

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from . import _native
from ._arrays import AnyPath, Floats, Sparse, sparse
from ._native import Report, SceneFile
from ._package import Package
from .energy import Energy, Evaluation, evaluation, term_of
from .errors import InputError
from .gradients import Tape, path_list
from .objects import Object
from .pictures import Camera, Picture


class Contacts(NamedTuple):
    """The contacts of the last step, a row each. Normals and forces act on the first object."""

    objects: list[tuple[str, str]]
    positions: Floats
    normals: Floats
    forces: Floats


class Parameters(Mapping[str, float]):
    """The numbers that can be changed as a simulation runs, by their paths."""

    def __init__(self, sim: "Simulation") -> None:
        self._sim = sim

    def __getitem__(self, path: str) -> float:
        return self._sim._scene.parameter(path)

    def __setitem__(self, path: str, value: float) -> None:
        self._sim._scene.set_parameter(path, value)
        self._sim._changes.append((path, float(value)))

    def __iter__(self) -> Iterator[str]:
        return (path for path, _ in self._sim._scene.parameters())

    def __len__(self) -> int:
        return len(self._sim._scene.parameters())

    def __repr__(self) -> str:
        return repr(dict(self))

    def update(self, values: Mapping[str, float]) -> None:
        for path, value in values.items():
            self[path] = value


class Simulation:
    """The scene of some keyword arguments, which are the tables and keys of a scene file.

    A table is a dict, several are a list of them, and NumPy arrays serve for lists. Paths are
    relative to the working folder. A copy, or a pickle, goes on with the same bits.
    """

    def __init__(self, **tables: object) -> None:
        self._begin(SceneFile.from_tables(tables, Path.cwd()))

    def _begin(self, file: SceneFile, checkpoint: bytes | None = None) -> None:
        self._file, self._scene = file, file.build(checkpoint)
        # What has been done to it that neither its file nor a checkpoint holds, in order.
        self._changes: list[tuple[str, float] | Energy] = []
        self._folder: TemporaryDirectory[str] | None = None

    @classmethod
    def _of(cls, file: SceneFile) -> "Simulation":
        sim = cls.__new__(cls)
        sim._begin(file)
        return sim

    def advance(self, seconds: float) -> Report:
        """Lets time pass, in whole frames of ``dt`` and then a shorter one for what is left.

        After an exception or Ctrl-C it is at the last frame that it has completed.
        """
        return self._scene.advance(seconds, False)

    def step(self, dt: float | None = None) -> Report:
        """Computes one frame, by default of the scene's length."""
        return self._scene.advance(self.dt if dt is None else dt, True)

    def run(
        self,
        out: AnyPath | None = None,
        formats: Sequence[str] = (),
        *,
        overwrite: bool = False,
        resume: bool = False,
    ) -> None:
        """Goes on to the scene's last frame. With a folder it writes there as ``Recorder`` does."""
        if out is None:
            self.advance(max(self.frames - self.frame, 0) * self.dt)
            return
        with Recorder(self, out, formats, overwrite=overwrite, resume=resume) as recorder:
            while self.frame < self.frames:
                recorder.record(self.step())

    def record(self, frames: int | None = None) -> Tape:
        """Computes so many frames, or those that are left, and keeps them for their gradients.

        Under ``auto`` it takes only implicit steps, whose lengths the gradients hold fixed.
        """
        return Tape(self._scene.record(self._count(frames)))

    def check_gradient(self, paths: Iterable[str], frames: int | None = None) -> dict[str, float]:
        """The relative error of the gradient of such a run by each path, against differences.

        One over 1e-5, or over 1% if anything touches, raises ``DerivativeError``.
        """
        names = path_list(paths)
        return dict(zip(names, self._scene.check_gradient(self._count(frames), names), strict=True))

    def _count(self, frames: int | None) -> int:
        if frames is not None and not 0 <= frames <= 10**6:
            raise InputError(f"frames is {frames}, but must be from 0 to a million")
        return max(self.frames - self.frame, 0) if frames is None else frames

    def _rebuilt(self, values: Mapping[str, object]) -> "Simulation":
        """The simulation of its file with other values, and with the changes made to this one."""
        twin = self._of(overridden(self._file, values))
        twin._repeat(self._changes)
        twin._folder = self._folder
        if (
            self._scene.checkpoint()
            != self._of(self._file)._repeat(self._changes)._scene.checkpoint()
        ):
            raise InputError("the simulation has left the start of its scene; load it again")
        return twin

    def _repeat(self, changes: Iterable[tuple[str, float] | Energy]) -> "Simulation":
        for change in changes:
            if isinstance(change, Energy):
                self.add(change)
            else:
                self.parameters[change[0]] = change[1]
        return self

    def __getitem__(self, name: str) -> Object:
        return Object(self, name)

    def __iter__(self) -> Iterator[str]:
        """The names of its objects."""
        return iter(self._scene.names())

    @property
    def time(self) -> float:
        """In s."""
        return self._scene.clock()[0]

    @property
    def frame(self) -> int:
        """The number of the present frame. The start is 0."""
        return self._scene.clock()[1]

    @property
    def frames(self) -> int:
        """The number of the scene's last frame. It may be advanced past that."""
        return self._scene.clock()[2]

    @property
    def dt(self) -> float:
        """The length of a frame, in s."""
        return self._scene.clock()[3]

    @property
    def parameters(self) -> Parameters:
        """Such as ``sim.parameters["contact.friction"]``, to read and to set."""
        return Parameters(self)

    @property
    def contacts(self) -> Contacts:
        return Contacts(*self._scene.contacts())

    @property
    def warnings(self) -> list[str]:
        """What was repaired, or is in doubt."""
        return self._scene.warnings()

    @property
    def text(self) -> str:
        """The scene file that it began from."""
        return self._file.text()

    def picture(self, camera: Camera | None = None) -> Picture:
        return Picture(self, camera or Camera())

    def add(self, energy: Energy) -> None:
        """Adds an energy of your own. Its nodes are those of ``sim[name].nodes``."""
        self._scene.add(term_of(energy))
        self._changes.append(energy)

    @property
    def terms(self) -> list[str]:
        """The names of its energies and loads."""
        return self._scene.terms()

    def evaluate(self, term: str | None = None) -> Evaluation:
        """The value and the derivatives of one of its ``terms``, or of their sum."""
        return evaluation(self._scene.evaluate(term), self._scene.shape()[1])

    def step_matrix(self, dt: float | None = None) -> Sparse:
        """The matrix that a backward Euler step would factorise, over the free coordinates."""
        return sparse(*self._scene.step_matrix(self.dt if dt is None else dt))

    def check_derivatives(self) -> str:
        """Checks every term as ``tautcloth.check_derivatives`` does one."""
        return self._scene.check_derivatives()

    def copy(self) -> "Simulation":
        return copy.copy(self)

    def __copy__(self) -> "Simulation":
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self), _scene=self._scene.copy(), _changes=list(self._changes))
        return twin

    def __deepcopy__(self, memo: dict[int, object]) -> "Simulation":
        return self.__copy__()

    def __getstate__(self) -> dict[str, Any]:
        package, checkpoint = Package.of(self._file), self._scene.checkpoint()
        parts = {"text": package.text, "files": package.files, "changes": self._changes}
        return parts | {"checkpoint": checkpoint}

    def __setstate__(self, state: dict[str, Any]) -> None:
        folder = TemporaryDirectory(prefix="tautcloth-") if state["files"] else None
        package = Package(state["text"], state["files"])
        self._begin(package.unpack(Path(folder.name if folder else ".")), state["checkpoint"])
        self._folder = folder
        self._repeat(state["changes"])
        self._scene.restore(state["checkpoint"])

    def __repr__(self) -> str:
        return f"<Simulation of {list(self)} at {self.time:g} s>"

    def _repr_png_(self) -> bytes:
        return self.picture()._repr_png_()


class Recorder:
    """Writes frames into a folder as the program does, within a ``with`` block.

    The formats are any of obj, usd, pc2, mdd, vtu, glb, png and gif, and by default obj and gif. It
    replaces no file but those of an earlier run, and those only with ``overwrite``. With ``resume``
    the simulation goes to the last checkpoint in the folder.
    """

    def __init__(
        self,
        sim: Simulation,
        folder: AnyPath,
        formats: Sequence[str] = (),
        *,
        overwrite: bool = False,
        resume: bool = False,
    ) -> None:
        names = formats.split(",") if isinstance(formats, str) else list(formats)
        self._sim, self._files = sim, _native.Recorder(sim._scene, folder, names, overwrite, resume)

    def record(self, report: Report) -> None:
        """Writes the frame that ``step`` has just computed, with the report of that."""
        self._files.record(self._sim._scene, report)

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close(self._sim._scene)


def load(path: AnyPath, set: Mapping[str, object] | None = None) -> Simulation:
    """The simulation of a scene file or a built-in scene, with any keys ``set`` by their paths."""
    return Simulation._of(overridden(find(path), set or {}))


def loads(text: str, folder: AnyPath = ".") -> Simulation:
    """The simulation of the text of a scene file, whose paths are relative to a folder."""
    return Simulation._of(SceneFile.parse(text, Path(folder).absolute()))


def find(path: AnyPath) -> SceneFile:
    """Its paths still hold after a change of the working folder."""
    return SceneFile.find(Path(path).absolute() if Path(path).is_file() else path)


def overridden(file: SceneFile, values: Mapping[str, object]) -> SceneFile:
    for path, value in values.items():
        file = file.with_value(path, value)
    return file
