"""Exceptions and warnings, with the places in the scripts that are to blame."""

from __future__ import annotations

import os
import sys
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from ._results import Study


@dataclass(frozen=True)
class Label:
    """A piece of a script that a diagnostic points at."""

    file: str
    line: int
    text: str
    note: str | None


@dataclass(frozen=True)
class Diagnostic:
    """An error or a warning at a place in a script. `crowdc explain CODE` says more about it."""

    file: str
    line: int
    column: int
    is_error: bool
    code: str
    message: str
    help: str | None
    labels: tuple[Label, ...]

    def __str__(self) -> str:
        severity = "error" if self.is_error else "warning"
        text = f"{self.file}:{self.line}:{self.column}: {severity}[{self.code}]: {self.message}"
        return f"{text}\n  help: {self.help}" if self.help else text


@dataclass(frozen=True)
class Stopped:
    """An agent that a run-time error has stopped, in a world with `isolate_errors`."""

    agent: int
    step: int
    diagnostic: Diagnostic


def diagnostics_of(found: Iterable[dict[str, Any]]) -> tuple[Diagnostic, ...]:
    def typed(fields: dict[str, Any]) -> dict[str, Any]:
        return {**fields, "labels": tuple(Label(**label) for label in fields["labels"])}

    return tuple(Diagnostic(**typed(it)) for it in found)


class Error(Exception):
    """Any of crowdc's errors. `diagnostics` has the places in the scripts that are to blame, if any are."""

    def __init__(self, message: str, diagnostics: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.diagnostics = tuple(diagnostics)

    @classmethod
    def _of(cls, message: str | None, found: list[dict[str, Any]]) -> Self:
        diagnostics = diagnostics_of(found)
        return cls("\n".join([*map(str, diagnostics), *filter(None, [message])]), diagnostics)


class ScriptError(Error):
    """The scripts or their plan have errors."""


class ExternError(Error):
    """An `EXTERN FUNCTION` has not been provided, or has been provided with another signature."""


class RunError(Error):
    """A script or a host function has failed while it ran. What a host function raised is the `__cause__`."""


class NoAgentError(Error, LookupError):
    """No agent has that id, or the agent has left."""


class NoNameError(Error, LookupError):
    """The scripts have nothing of that name."""


class ArgumentError(Error, ValueError):
    """A value has the wrong type for the script, or is out of range."""


class RefusedError(Error):
    """A file or a snapshot cannot be read, a limit is reached, or an edit does not fit the world."""


class OutputError(Error):
    """An output cannot be made."""


class StudyError(Error):
    """The run of a study with that `option` and `seed` has failed. `study` has the runs that were finished."""

    option: Mapping[str, Any]
    seed: int
    study: Study


class ScriptWarning(UserWarning):
    """A warning about the scripts, as `crowdc run` shows it."""


class UnfinishedWarning(UserWarning):
    """A run has ended with people trapped or stuck, so its figures leave them out."""


def warn(message: object, category: type[Warning] = ScriptWarning) -> None:
    """Warns at the line that has called this package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        frame, level = frame.f_back, level + 1
    warnings.warn(str(message), category, stacklevel=level)
