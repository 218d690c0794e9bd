"""From what the user gives, such as paths, strings and geometry, to the library's scripts."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from pathlib import PurePath
from typing import TYPE_CHECKING, Any, TypeAlias

from . import _native
from ._errors import ArgumentError

if TYPE_CHECKING:
    from ._program import Program

StrPath: TypeAlias = str | os.PathLike[str]

Files: TypeAlias = Mapping[str, Any]
"""Files in memory, by their names: text, bytes, Shapely geometry, a DataFrame, or a mesh's vertices and triangles."""

Sources: TypeAlias = "StrPath | Iterable[StrPath] | Files | Program"
"""A script or a folder of them, several of those, files in memory, or a program that has been compiled."""

Constants: TypeAlias = Mapping[str, Any]
"""A value for each `CONST` that is to have another: a number, a boolean, a name or a string, or an (x, y)."""


class Gathered:
    """The arguments that say what to compile. `native` are the scripts that they make."""

    def __init__(
        self, scripts: Sources, files: Files | None, constants: Constants | None, dt: float | None
    ) -> None:
        from ._program import Program

        files = dict(files or {})
        paths: list[str] = []
        if isinstance(scripts, Program):
            self.native, self.folder = scripts._native.scripts(), scripts._folder
        else:
            if isinstance(scripts, Mapping):
                files = {**scripts, **files}
            elif isinstance(scripts, str | os.PathLike):
                paths = [os.fspath(scripts)]
            elif isinstance(scripts, Iterable) and not isinstance(scripts, bytes):
                paths = [os.fspath(it) for it in scripts]
            else:
                raise TypeError(f"give a path, several paths, a dict of files or a Program, not {scripts!r}")
            first = paths[0] if paths else ""
            self.native = _native.Scripts(paths)
            self.folder = first if os.path.isdir(first) else os.path.dirname(first)
        self.given = {name: os.path.join(self.folder, name) for name in files}
        for name, content in files.items():
            self.native = self.native.text(self.given[name], _bytes_of(name, content))
        self.native = with_constants(self.native, constants or {})
        if dt is not None:
            self.native = self.native.dt(dt)

    def require_use(self, read: Iterable[StrPath]) -> None:
        """A file under a wrong name would leave the one on the disk in force, and nobody would notice."""
        paths = [PurePath(path) for path in read]
        for name, path in self.given.items():
            if PurePath(path) not in paths:
                names = ", ".join(repr(os.path.relpath(it, self.folder or os.curdir)) for it in paths)
                raise ArgumentError(f"no script reads the file {name!r}; their files are {names}")


def _bytes_of(name: str, content: Any) -> bytes:
    if isinstance(content, str):
        return content.encode()
    if isinstance(content, bytes | bytearray | memoryview):
        return bytes(content)
    ending = PurePath(name).suffix.lower()
    if ending == ".wkt":
        parts = list(content) if isinstance(content, Iterable) else [content]
        if all(hasattr(part, "wkt") for part in parts):
            return "\n".join(part.wkt for part in parts).encode()
    elif ending in (".geojson", ".json") and isinstance(
        data := getattr(content, "__geo_interface__", content), dict
    ):
        return json.dumps(data).encode()
    elif ending == ".csv" and hasattr(content, "to_csv"):
        return str(content.to_csv(index=False)).encode()
    elif ending == ".obj" and isinstance(content, tuple) and len(content) == 2:
        vertices, triangles = (part.tolist() if hasattr(part, "tolist") else part for part in content)
        return _native.mesh_file(vertices, triangles)
    raise TypeError(
        f"the file {name!r} cannot be made of a {type(content).__name__}; give text or bytes, "
        "geometry for a .wkt or a .geojson, a DataFrame for a .csv, or vertices and triangles for an .obj"
    )


def with_constants(scripts: _native.Scripts, constants: Constants) -> _native.Scripts:
    for name, value in constants.items():
        scripts = scripts.constant(name, literal(name, value))
    return scripts


def literal(name: str, value: Any) -> str:
    """A constant's value as `--set` takes it."""
    plain = value.tolist() if hasattr(value, "tolist") else value
    match plain:
        case bool():
            return str(plain).lower()
        case Integral():
            return str(int(plain))
        case Real():
            return repr(float(plain))
        case str():
            return plain
        case [Real() as x, Real() as y]:
            return f"({literal(name, x)} {literal(name, y)})"
    raise TypeError(f"`{name}` cannot be set to {value!r}; give a number, a boolean, a string or an (x, y)")
