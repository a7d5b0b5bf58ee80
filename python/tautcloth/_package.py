"""A scene with all the files that it reads, to be built in another process or elsewhere."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from ._native import SceneFile
from .errors import FileError


@dataclass(frozen=True)
class Package:
    text: str
    # For each name in the scene, the last part of its path, and the files that make it up by
    # their paths from its folder.
    files: dict[str, tuple[str, dict[str, bytes]]]

    @staticmethod
    def of(file: SceneFile, known: dict[Path, bytes] | None = None) -> "Package":
        """Packages share the contents that are ``known``, and add to them."""
        contents = {} if known is None else known
        files: dict[str, tuple[str, dict[str, bytes]]] = {}
        for name, text in file.built_in_files():
            files[name] = name, {name: text.encode()}
        for name, path, parts in file.files():
            try:
                contents.update({it: it.read_bytes() for it in parts if it not in contents})
            except OSError as error:
                raise FileError(f"cannot read {name}, which the scene needs: {error}") from None
            if parts:
                own = {it.relative_to(path.parent).as_posix(): contents[it] for it in parts}
                files[name] = path.name, own
        return Package(file.text(), files)

    def unpack(self, folder: Path) -> SceneFile:
        """Its scene file, which reads from a ``folder`` for as long as it runs."""
        file = SceneFile.parse(self.text, folder / "missing")
        for number, (name, (last, parts)) in enumerate(self.files.items()):
            for part, content in parts.items():
                path = folder / str(number) / part
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
            file = file.relocated(name, folder / str(number) / last)
        return file

    def digest(self) -> str:
        parts = [it for _, (_, own) in sorted(self.files.items()) for _, it in sorted(own.items())]
        sums = (hashlib.sha256(part).digest() for part in [self.text.encode(), *parts])
        return hashlib.sha256(b"".join(sums)).hexdigest()
