"""Compiling, checking and testing scripts."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Unpack

from . import _native
from ._errors import ArgumentError, Diagnostic, Error, RunError, diagnostics_of, warn
from ._scripts import Constants, Files, Gathered, Sources
from ._settings import Settings, native_settings, seconds


class Program:
    """Scripts that have no errors, from `compile`.

    It has its own copy of the scripts, plans and tables, so it can be pickled and sent to another machine.
    """

    def __init__(self, native: _native.Program, folder: str) -> None:
        self._native = native
        # The names in `files=` are relative to it.
        self._folder = folder

    @property
    def files(self) -> list[Path]:
        """The files that it was made from, with their imports and plans."""
        return [Path(path) for path in self._native.files()]

    @property
    def warnings(self) -> tuple[Diagnostic, ...]:
        """The warnings of `check`, apart from unused names and from those that need a navmesh."""
        return diagnostics_of(self._native.warnings())

    def object_file(self, target: str | None = None, symbol: str = "crowdc_code") -> bytes:
        """Its native code as `crowdc build` writes it, for a host in C or Rust. `target` is a triple."""
        return self._native.object_file(target, symbol)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self._native.scripts().to_bytes(), self._folder)

    def __repr__(self) -> str:
        return f"<crowdc.Program of {', '.join(self._native.files())}>"


def _unpickled(scripts: bytes, folder: str) -> Program:
    return Program(_native.Scripts.from_bytes(scripts).compile(), folder)


def compiled(gathered: Gathered, purpose: str, snapshot: bytes | None = None) -> Program:
    program = Program(gathered.native.purpose(purpose).compile(snapshot), gathered.folder)
    gathered.require_use(program.files)
    for found in program.warnings:
        warn(found)
    return program


def program_of(scripts: Sources) -> Program:
    return scripts if isinstance(scripts, Program) else compile(scripts)


def compile(
    scripts: Sources, *, files: Files | None = None, set: Constants | None = None, dt: float | None = None
) -> Program:
    """Checks the scripts and all that they import, for a `World`. It raises `ScriptError` if they have errors.

    `files` stand in for the files of those names, relative to the first script's folder. `set` gives `CONST`s other
    values, and `dt` is the seconds of a step.
    """
    return compiled(Gathered(scripts, files, set, dt), "host")


def check(
    scripts: Sources, *, files: Files | None = None, set: Constants | None = None, dt: float | None = None
) -> list[Diagnostic]:
    """Every error and warning that `crowdc check` would find, also in the plan."""
    gathered = Gathered(scripts, files, set, dt)
    found, read = gathered.native.check()
    diagnostics = diagnostics_of(found)
    if not any(it.is_error for it in diagnostics):
        gathered.require_use(read)
    return list(diagnostics)


@dataclass(frozen=True)
class TestResult:
    """How one `TEST` has gone."""

    __test__ = False  # for pytest

    name: str
    printed: str
    error: Error | None

    @property
    def passed(self) -> bool:
        return self.error is None


def run_tests(
    scripts: Sources, *, only: str = "", duration: float = 3600, **settings: Unpack[Settings]
) -> list[TestResult]:
    """Runs each `TEST` that has `only` in its name in a fresh world, for at most `duration` simulated seconds."""
    program, native = program_of(scripts)._native, native_settings(settings)
    results = []
    for index, name in enumerate(program.tests()):
        if only in name:
            printed, error = program.run_test(index, native, seconds("duration", duration))
            if error and not isinstance(error, RunError):
                raise error
            results.append(TestResult(name, printed, error))
    if not results:
        raise ArgumentError(f"no TEST has {only!r} in its name" if only else "the scripts have no TEST")
    return results
