"""A queue on a machine, driven event by event."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from . import _core
from ._engine import Explanation, explanation, load
from ._inputs import Document, Table, name_and_text, request
from ._policy import NodeKey, guarded
from ._text import Names, Time, encoded
from ._views import MachineViews


@dataclass(frozen=True)
class Decision:
    """What a pass asks of the caller.

    kind: start, reserve or reject.
    time: When the job starts. A job that has lost its reservation has none.
    nodes: Of a job that starts.
    cause: Why a job is rejected.
    """

    kind: str
    job: int
    time: int | None = None
    nodes: tuple[str, ...] = ()
    cause: str | None = None


class Scheduler(MachineViews):
    """Takes events, and gives decisions. The caller numbers the jobs, and says when they end.

    Tell it all that has happened, call schedule(), and advance to the next event or next_wakeup.
    """

    _backend: _core.Scheduler

    def __init__(
        self,
        machine: Document | Table,
        *,
        policy: str | NodeKey = "lonode",
        backfill: str = "easy",
        backfill_depth: int | None = None,
        fair_share: Time | None = None,
        load_format: str = "",
        traverser: str = "simple",
        rng: int = 0,
        verify: bool = False,
    ) -> None:
        """The machine and the policy are as for Engine, and the backfill is as for simulate().

        With `fair_share`, a half-life, the users who have had least go first among equal keys.
        """
        engine = load(
            machine, policy, load_format=load_format, traverser=traverser, rng=rng, verify=verify
        )
        half_life = None if fair_share is None else encoded(fair_share)
        scheduler = _core.Scheduler(engine, backfill, backfill_depth, half_life)
        self._backend = guarded(scheduler, policy) if callable(policy) else scheduler

    @property
    def now(self) -> int:
        """The clock, in seconds. It starts at 0."""
        return self._backend.now()

    @property
    def next_wakeup(self) -> int | None:
        """When the next pass is due if nothing happens before, or None."""
        return self._backend.next_wakeup()

    def advance(self, duration: Time) -> None:
        """Move the clock on. That ends no job, and starts none."""
        self._backend.advance(encoded(duration))

    def schedule(self) -> list[Decision]:
        """Make a pass over the queue. If the policy raises, no job has started."""
        return [Decision(*fields) for fields in self._backend.schedule()]

    def submit(
        self,
        job: int,
        jobspec: Document | None = None,
        *,
        shape: str | None = None,
        key: float = 0,
        queue: str = "",
        user: str = "",
        account: str = "",
        **options: object,
    ) -> None:
        """Queue a job, given as to Engine.match(). Its duration is its estimate.

        The smallest key goes first, and then the lowest id. No queue blocks another.
        """
        self._backend.submit(job, request(jobspec, shape, options), key, queue, user, account)

    def reprioritise(self, job: int, key: float) -> None:
        """Give a job another key."""
        self._backend.reprioritise(job, key)

    def cancel(self, job: int) -> None:
        """Forget a job that waits. One that runs keeps its resources until end()."""
        self._backend.cancel(job)

    def end(self, job: int) -> None:
        """Free a job's resources. Nothing else does, not even the end of its estimate."""
        self._backend.end(job)

    def release(self, job: int, nodes: Names) -> None:
        """Free what a running job has on some nodes. If that is all, it has ended."""
        self._backend.release(job, encoded(nodes))

    def set_end(self, job: int, end: Time) -> None:
        """Say when a running job is now expected to end, counted from time 0."""
        self._backend.set_end(job, encoded(end))

    def requeue(self, job: int) -> None:
        """Send a job that has started back to the queue."""
        self._backend.requeue(job)

    def adopt(self, job: int, resources: Document, *, end: Time | None = None) -> None:
        """Tell of a job that someone else has started, on a set in JGF or R."""
        given = name_and_text(resources, "resources")
        self._backend.adopt(job, *given, None if end is None else encoded(end))

    def set_status(self, path: Names, status: Literal["up", "down"]) -> None:
        """Mark vertices. Jobs that run on them are the caller's to end."""
        self._backend.set_status(encoded(path), status)

    def maintenance(self, nodes: Names, start: Time, duration: Time) -> None:
        """Keep jobs off nodes, racks or switches for a time. The start counts from 0."""
        self._backend.maintenance(encoded(nodes), encoded(start), encoded(duration))

    def attach(self, jgf: Document) -> None:
        """Add those vertices of a JGF file or dict that the machine lacks."""
        self._backend.attach(*name_and_text(jgf, "jgf"))

    def remove(self, path: Names) -> None:
        """Delete subtrees. Jobs that could not fit without them are rejected."""
        self._backend.remove(encoded(path))

    def explain(self, job: int) -> Explanation:
        """Why a job waits, apart from the jobs before it that have no reservation."""
        return explanation(*self._backend.explain(job))

    def resources(self, job: int, match_format: str = "rlite") -> Any:
        """What a job holds or has reserved: text, or parsed if the format is JSON."""
        text, is_json = self._backend.resources(job, match_format)
        return json.loads(text) if is_json else text
