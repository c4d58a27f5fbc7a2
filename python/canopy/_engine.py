"""A machine with its jobs and its clock."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

from . import _core
from ._text import FilePath, encoded

Document = FilePath | Mapping[str, Any]

_DEFAULT = _core.EngineOptions()


@dataclass(frozen=True)
class Answer:
    """What a match gives. It is true if the job fits.

    verdict: allocated, reserved, matched (it fits, and the operation books nothing),
        satisfiable, no_match or unsatisfiable.
    job: The id, if the job is booked.
    start: In seconds, if it has resources.
    resources: Those, in the engine's match format: text, or parsed if the format is JSON.
    """

    verdict: str
    job: int | None
    start: int | None
    resources: Any = field(repr=False)

    def __bool__(self) -> bool:
        return self.verdict not in ("no_match", "unsatisfiable")


@dataclass(frozen=True)
class Explanation:
    """Why a job would wait. It prints as the shell's `explain` does.

    verdict: now, later, down or never.
    at: The earliest start, if one is known.
    reasons: How many candidates fail, for each cause.
    blocking_jobs: The ids of the jobs in the way.
    suggestions: The nearest requests that fit now, each with a shape and a duration.
    """

    verdict: str
    at: int | None
    reasons: list[dict[str, Any]]
    blocking_jobs: list[int]
    suggestions: list[dict[str, Any]]
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Job:
    """A job that is or was booked.

    state: allocated, reserved, canceled or completed.
    source: The file or the shape that it came from.
    """

    id: int
    state: str
    start: int
    source: str


class Engine:
    """A machine on which jobs are matched. A call that raises InputError has changed nothing.

    A notebook shows it as its picture. It can be pickled, and a copy goes its own way.
    """

    def __init__(
        self,
        machine: Document,
        *,
        policy: str = _DEFAULT.policy,
        match_format: str = _DEFAULT.match_format,
        load_format: str = _DEFAULT.load_format,
        load_allowlist: str = _DEFAULT.load_allowlist,
        subsystems: str = _DEFAULT.subsystems,
        traverser: str = _DEFAULT.traverser,
        prune_filters: str = _DEFAULT.prune_filters,
        rng: int = _DEFAULT.rng,
        verify: bool = _DEFAULT.verify,
    ) -> None:
        """Load a machine from a file, or from a dict in the YAML format or in `load_format`.

        The options are those of resource-query.
        """
        options = _core.EngineOptions()
        options.policy = policy
        options.match_format = match_format
        options.load_format = load_format
        options.load_allowlist = load_allowlist
        options.subsystems = subsystems
        options.traverser = traverser
        options.prune_filters = prune_filters
        options.rng = rng
        options.verify = verify
        if isinstance(machine, Mapping):
            options.load_format = load_format or "yaml"
            self._engine = _core.engine_from_text(b"<machine>", _as_json(machine), options)
        else:
            self._engine = _core.engine_from_file(_file_name(machine), options)

    @classmethod
    def restore(cls, file: FilePath, *, verify: bool = False) -> "Engine":
        """Go on from a file written by save() or by the shell, with the options in it."""
        name = _file_name(file)
        engine = cls.__new__(cls)
        engine._engine = _core.engine_from_state(name, _core.read_state_file(name), verify)
        return engine

    def save(self, file: FilePath) -> None:
        """Write the machine, its jobs and the clock to a file, which appears only when whole."""
        _core.write_state_file(_file_name(file), self._engine.saved_state())

    def __copy__(self) -> "Engine":
        engine = type(self).__new__(type(self))
        engine._engine = self._engine.copy()
        return engine

    def __deepcopy__(self, memo: dict[int, object]) -> "Engine":
        return self.__copy__()

    def __getstate__(self) -> bytes:
        return self._engine.saved_state()

    def __setstate__(self, state: bytes) -> None:
        self._engine = _core.engine_from_state(b"<pickle>", state, False)

    def match(
        self,
        jobspec: Document | None = None,
        *,
        shape: str | None = None,
        operation: str = "allocate",
        **options: object,
    ) -> Answer:
        """Find resources for a jobspec, as a file or a dict, or for a shape: "node=2/slot/gpu".

        `operation` is one of the shell's, such as allocate_orelse_reserve or satisfiability. The
        options are those of a request on one line, such as duration="2h" or require=["a100"].
        A job that does not fit is an answer, and not an error.
        """
        verdict, job, start, resources = self._engine.match(
            operation, _ask(jobspec, shape, options)
        )
        is_booked = verdict in ("allocated", "reserved")
        if not is_booked and verdict != "matched":
            return Answer(verdict, None, None, None)
        return Answer(verdict, job if is_booked else None, start, self._parsed(resources))

    def explain(
        self, jobspec: Document | None = None, *, shape: str | None = None, **options: object
    ) -> Explanation:
        """Say whether a job, given as to match(), fits now, later or never, and why."""
        facts, text = self._engine.explain(_ask(jobspec, shape, options))
        return Explanation(**json.loads(facts), text=text.rstrip())

    def cancel(self, job: int) -> None:
        """Free a job's resources. Raises NoSuchJob unless it is allocated or reserved."""
        self._engine.cancel(job)

    def advance(self, duration: float | str | timedelta) -> None:
        """Move the clock on, by seconds or a time such as "2h". Jobs end and reservations begin."""
        self._engine.advance(encoded(duration))

    @property
    def now(self) -> int:
        """The clock, in seconds. It starts at 0."""
        return self._engine.now()

    def job(self, job: int) -> Job:
        """The job of this id. Raises NoSuchJob."""
        return Job(*self._engine.job(job))

    def jobs(self) -> list[Job]:
        """Every job ever booked, by rising id. pandas.DataFrame takes the list."""
        return [Job(*fields) for fields in self._engine.jobs()]

    def status(self, path: str) -> Literal["up", "down"]:
        """The status of the vertex at a path, such as /cluster0/rack0/cpu01."""
        return self._engine.status(path)

    def set_status(self, path: str, status: Literal["up", "down"]) -> None:
        """Mark a vertex. Nothing is matched in one that is down, but its jobs stay."""
        self._engine.set_status(path, status)

    def find(self, expression: str) -> Any:
        """What an expression such as "status=down" selects, in the form of Answer.resources."""
        return self._parsed(self._engine.find(expression))

    def tree(self, path: str | None = None) -> str:
        """The machine, or the subtree at a path, as folded text."""
        return self._engine.outline(path)

    def graph(self, file: FilePath, path: str | None = None) -> None:
        """Draw the machine, or the subtree at a path, in the format of the file's extension."""
        picture = self._engine.picture(Path(file).suffix.removeprefix("."), path)
        _core.write_file(_file_name(file), picture)

    def _repr_svg_(self) -> str:
        return self._engine.picture("svg", None).decode()

    def _parsed(self, resources: str) -> Any:
        if not resources:
            return None
        return json.loads(resources) if self._engine.prints_json() else resources


def _file_name(file: FilePath) -> bytes:
    return encoded(os.fspath(file))


def _as_json(document: Mapping[str, Any]) -> bytes:
    return json.dumps(dict(document), ensure_ascii=False).encode()


def _ask(jobspec: Document | None, shape: str | None, options: Mapping[str, object]) -> _core.Ask:
    flags = [
        ("--" + key.replace("_", "-"), encoded(value))
        for key, value in options.items()
        if value is not None
    ]
    if jobspec is None and shape is not None:
        return _core.Ask(encoded(shape), None, flags)
    if jobspec is None or shape is not None:
        raise TypeError("give either a jobspec or a shape")
    if isinstance(jobspec, Mapping):
        return _core.Ask(b"<jobspec>", _as_json(jobspec), flags)
    name = _file_name(jobspec)
    try:
        return _core.Ask(name, _core.read_jobspec_file(name), flags)
    except _core.InputError as error:
        if b"=" in name:
            raise _core.InputError(f"{error}; a shape needs shape=") from None
        raise
