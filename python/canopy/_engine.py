"""A machine with its jobs and its clock."""

import json
import operator
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, SupportsIndex

from . import _core
from ._inputs import Document, Table, file_name, machine_input, name_and_text, request
from ._policy import NodeKey, guarded, ranking
from ._text import FilePath, Names, Time, encoded
from ._views import MachineViews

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
    maintenance: The windows in the way, each with a start and an end.
    """

    verdict: str
    at: int | None
    reasons: list[dict[str, Any]]
    blocking_jobs: list[int]
    suggestions: list[dict[str, Any]]
    text: str = field(repr=False)
    maintenance: list[dict[str, int]] = field(default_factory=list)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Job:
    """A job that is or was booked.

    state: allocated, reserved, pending, canceled or completed.
    source: The file or the shape that it came from.
    end, nodes: Only while it is booked. A job without a duration has no end.
    """

    id: int
    state: str
    start: int
    source: str
    end: int | None = field(default=None, compare=False)
    nodes: tuple[str, ...] = field(default=(), compare=False)


class Engine(MachineViews):
    """A machine on which jobs are matched. A call that raises InputError has changed nothing.

    A notebook shows it as its picture. It can be pickled, and a copy goes its own way. Wherever
    it takes a path, a unique name will do, and mostly a hostlist too.
    """

    _backend: _core.Engine

    def __init__(
        self,
        machine: Document | Table,
        *,
        policy: str | NodeKey = _DEFAULT.policy,
        match_format: str = _DEFAULT.match_format,
        load_format: str = _DEFAULT.load_format,
        load_allowlist: str = _DEFAULT.load_allowlist,
        subsystems: str = _DEFAULT.subsystems,
        traverser: str = _DEFAULT.traverser,
        prune_filters: str = _DEFAULT.prune_filters,
        rng: int = _DEFAULT.rng,
        verify: bool = _DEFAULT.verify,
    ) -> None:
        """Load a machine: a file, a dict in the YAML format or in `load_format`, or a node list.

        The options are those of resource-query. `policy` may also be a function of a Node and of
        what the job takes there. The node with the lowest result goes first.
        """
        engine = load(
            machine, policy, match_format=match_format, load_format=load_format,
            load_allowlist=load_allowlist, subsystems=subsystems, traverser=traverser,
            prune_filters=prune_filters, rng=rng, verify=verify,
        )
        self._stand_on(engine, policy if callable(policy) else None)

    def _stand_on(self, engine: _core.Engine, policy: NodeKey | None = None) -> None:
        self._backend = engine if policy is None else guarded(engine, policy)
        self._policy = policy

    @classmethod
    def restore(
        cls, file: FilePath, *, verify: bool = False, match_format: str | None = None
    ) -> "Engine":
        """Go on from a file written by save() or by the shell, with the options in it."""
        name = file_name(file)
        engine = cls.__new__(cls)
        engine._stand_on(
            _core.engine_from_state(name, _core.read_state_file(name), verify, match_format)
        )
        return engine

    def save(self, file: FilePath) -> None:
        """Write the machine, its jobs and the clock to a file, which appears only when whole."""
        _core.write_state_file(file_name(file), self._backend.saved_state())

    def __copy__(self) -> "Engine":
        engine = type(self).__new__(type(self))
        engine._stand_on(self._backend.copy(), self._policy)
        return engine

    def __deepcopy__(self, memo: dict[int, object]) -> "Engine":
        return self.__copy__()

    def __getstate__(self) -> bytes:
        return self._backend.saved_state()

    def __setstate__(self, state: bytes) -> None:
        self._stand_on(_core.engine_from_state(b"<pickle>", state, False, None))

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
        return self._answer(*self._backend.match(operation, request(jobspec, shape, options)))

    def update(
        self, job: int, resources: Document, *, start: Time | None = None,
        duration: Time | None = None,
    ) -> Answer:
        """Book a given set, in JGF or R, under an id. Without times it has those in the set."""
        times = [None if time is None else encoded(time) for time in (start, duration)]
        given = name_and_text(resources, "resources")
        return self._answer(*self._backend.update(job, *given, times[0], times[1]))

    def explain(
        self, jobspec: Document | int | None = None, *, shape: str | None = None, **options: object
    ) -> Explanation:
        """Say whether a job fits now, later or never, and why.

        It is given as to match(), or is the id of one that is reserved.
        """
        if not isinstance(jobspec, SupportsIndex):
            return explanation(*self._backend.explain(request(jobspec, shape, options)))
        if shape is not None or options:
            raise TypeError("a job's id takes no shape and no options")
        return explanation(*self._backend.explain_job(operator.index(jobspec)))

    def cancel(self, job: int) -> None:
        """Free a job's resources. Raises NoSuchJob unless it is allocated or reserved."""
        self._backend.cancel(job)

    def partial_cancel(
        self, job: int, resources: Document | None = None, *, nodes: Names | None = None
    ) -> bool:
        """Free part of an allocation: a set in JGF or R, or all that it has on some nodes.

        Returns whether nothing is left, so that the job has ended.
        """
        if resources is None and nodes is not None:
            return self._backend.cancel_nodes(job, encoded(nodes))
        if resources is None or nodes is not None:
            raise TypeError("give either resources or nodes")
        return self._backend.cancel_set(job, *name_and_text(resources, "resources"))

    def advance(self, duration: Time) -> None:
        """Move the clock on, by seconds or a time such as "2h". Jobs end and reservations begin."""
        self._backend.advance(encoded(duration))

    @property
    def now(self) -> int:
        """The clock, in seconds. It starts at 0."""
        return self._backend.now()

    def job(self, job: int) -> Job:
        """The job of this id. Raises NoSuchJob."""
        return Job(*self._backend.job(job))

    def jobs(self) -> list[Job]:
        """Every job ever booked, by rising id. pandas.DataFrame takes the list."""
        return [Job(*fields) for fields in self._backend.jobs()]

    def status(self, path: str) -> Literal["up", "down"]:
        """The status of the vertex at a path, such as /cluster0/rack0/cpu01."""
        return self._backend.status(path)

    def set_status(self, path: Names, status: Literal["up", "down"]) -> None:
        """Mark a vertex. Nothing is matched in one that is down, but its jobs stay."""
        self._backend.set_status(encoded(path), status)

    def properties(self, path: str) -> dict[str, str]:
        """The properties of a vertex."""
        return self._backend.properties(path)

    def set_property(self, path: Names, key: str, value: object = "") -> None:
        """Set or replace a property, which is kept as text."""
        self._backend.set_property(encoded(path), encoded(key), encoded(value))

    def maintenance(self, nodes: Names, start: Time, duration: Time) -> None:
        """Keep jobs off nodes, racks or switches for a time. The start counts from 0."""
        self._backend.maintenance(encoded(nodes), encoded(start), encoded(duration))

    def attach(self, jgf: Document) -> None:
        """Add those vertices of a JGF file or dict that the machine lacks."""
        self._backend.attach(*name_and_text(jgf, "jgf"))

    def remove(self, path: Names | None = None, *, ranks: object = None) -> None:
        """Delete subtrees, or the nodes of ranks such as "0-3". Jobs lose them and stay live."""
        if (path is None) == (ranks is None):
            raise TypeError("give either a path or ranks")
        if path is None:
            self._backend.remove_ranks(encoded(ranks))
        else:
            self._backend.remove(encoded(path))

    def find(self, expression: str) -> Any:
        """What an expression such as "status=down" selects, in the form of Answer.resources."""
        return self._parsed(self._backend.find(expression))

    def graph(self, file: FilePath, path: str | None = None) -> None:
        """Draw the machine, or the subtree at a path, in the format of the file's extension."""
        picture = self._backend.picture(Path(file).suffix.removeprefix("."), path)
        _core.write_file(file_name(file), picture)

    def _repr_svg_(self) -> str:
        return self._backend.picture("svg", None).decode()

    def _answer(self, verdict: str, job: int, start: int, resources: str) -> Answer:
        is_booked = verdict in ("allocated", "reserved")
        if not is_booked and verdict != "matched":
            return Answer(verdict, None, None, None)
        return Answer(verdict, job if is_booked else None, start, self._parsed(resources))

    def _parsed(self, resources: str) -> Any:
        if not resources:
            return None
        return json.loads(resources) if self._backend.prints_json() else resources


def load(machine: Any, policy: str | NodeKey, **settings: Any) -> _core.Engine:
    """The caller keeps the policy alive. The settings are fields of EngineOptions."""
    options = _core.EngineOptions()
    for name, value in settings.items():
        setattr(options, name, value)
    if callable(policy):
        options.ranking = ranking(policy)
    else:
        options.policy = policy
    # A document in another format can look like a table.
    if options.load_format and isinstance(machine, Mapping):
        return _core.load_engine(*name_and_text(machine, "machine"), options)
    return _core.load_engine(*machine_input(machine), options)


def explanation(facts: str, text: str) -> Explanation:
    return Explanation(**json.loads(facts), text=text.rstrip())
