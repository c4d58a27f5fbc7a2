"""One replay of a job log, at once or step by step."""

import json
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from . import _core
from ._inputs import file_name, is_path, machine_input, table_input
from ._policy import guarded, ranking
from ._text import FilePath, encoded
from ._views import MachineViews

Options = Mapping[str, Any]
JobId = int | str


@dataclass(frozen=True)
class Run:
    """What a replay gives. It prints as the table of resource-sim.

    options: The choices in force, as text, apart from those that are functions.
    totals: What `resource-sim --json` prints, such as avg_wait and makespan.
    jobs: Columns for pandas.DataFrame, with one row for each job: job_id, submit, start, end, wait,
        cpus, gpus and nodes, and mhz under frequency scaling. One that never ran has no start.
    swept: The values that a sweep gave this run.
    series: Columns with one row for each of up to 1,000 equal steps of time: its start as time, and
        the means of queue_length and of utilisation_TYPE.
    """

    options: dict[str, str]
    totals: dict[str, Any]
    jobs: dict[str, list[Any]] = field(repr=False)
    text: str = field(repr=False)
    swept: dict[str, Any] = field(default_factory=dict)
    series: dict[str, list[float]] = field(default_factory=dict, repr=False)
    _outcome: _core.Outcome | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        return self.text

    def report(self, file: FilePath) -> None:
        """Write the report of resource-sim, as one page of HTML."""
        write_report([self], file)


@dataclass(frozen=True)
class Step:
    """What has happened in one second of a replay, by job id."""

    time: int
    ended: tuple[JobId, ...]
    queued: tuple[JobId, ...]
    started: tuple[JobId, ...]
    evicted: tuple[JobId, ...]


class Replay(MachineViews):
    """A replay that can be looked at between its steps. Iterating over it gives each Step.

    Once a step has raised, it can still be looked at, but cannot go on.
    """

    _backend: _core.Replay

    def __init__(self, options: Options | FilePath | None = None, /, **more: Any) -> None:
        """The options are those of simulate()."""
        self._backend = _begin(merged(read_options(options or {}), more))

    def __iter__(self) -> Iterator[Step]:
        while (step := self.step()) is not None:
            yield step

    @property
    def now(self) -> int:
        """The time of the last step, on the log's clock."""
        return self._backend.now()

    @property
    def waiting(self) -> tuple[JobId, ...]:
        """The jobs in the queue, in the order of the log."""
        return self._backend.waiting()

    @property
    def running(self) -> dict[JobId, tuple[str, ...]]:
        """The jobs that run, each with its nodes."""
        return self._backend.running()

    def why(self, job: JobId) -> str:
        """What a job waits for, such as "too few free gpus"."""
        return self._backend.why(job)

    def step(self) -> Step | None:
        """Go to the next second in which something happens. None says that the run is over."""
        return None if self._backend.next_time() is None else Step(*self._backend.step())

    def run_until(self, time: float) -> None:
        """Take all steps up to a time on the log's clock, and the one at that time."""
        while (next_time := self._backend.next_time()) is not None and next_time <= time:
            self._backend.step()

    def finish(self) -> Run:
        """Take the steps that are left."""
        return _finish(self._backend)


def simulate(options: Options | FilePath | None = None, /, **more: Any) -> Run:
    """Replay a job log. Other threads run meanwhile, and Ctrl-C stops it.

    The options of resource-sim come in a dict or an options file, or as keywords, which win. None
    leaves an option unset. In place of a FILE there may be a DataFrame, a dict of columns or a list
    of dicts, and for the machine a dict in the YAML format.

    `queue_order` may be a function from JobFacts to a number, and `match_policy` one as for Engine.
    The smallest goes first.

    """
    return replay(merged(read_options(options or {}), more))


simulate.__doc__ = (simulate.__doc__ or "").rstrip(" ") + "".join(
    f"    {name}={kind}: {summary}\n" for name, kind, summary in _core.option_table()
)


def read_options(options: Options | FilePath) -> Options:
    """The dict itself, or what is in an options file."""
    if isinstance(options, Mapping):
        return options
    settings = _core.read_settings(file_name(options))
    return {key: os.fsdecode(value) for key, value in settings.items()}


def merged(first: Options, second: Options) -> dict[str, Any]:
    """Both, with the second last, so that it also wins where an option has two names."""
    return {key: value for key, value in first.items() if key not in second} | dict(second)


def replay(options: Options, poll: Callable[[], None] | None = None) -> Run:
    """One run, which `poll` can end by raising. It is called about ten times a second."""
    return _finish(_begin(options, poll))


def label(value: Any) -> Any:
    """What stands for a swept value in a table."""
    is_table = isinstance(value, (Mapping, list)) or hasattr(value, "to_csv")
    return f"<table of {len(value)}>" if is_table else getattr(value, "__name__", value)


def write_report(runs: Sequence[Run], file: FilePath) -> None:
    outcomes = []
    for run in runs:
        if run._outcome is None:
            raise _core.InputError("a run that has been pickled or copied has no report")
        swept = [(key, encoded(label(value))) for key, value in run.swept.items()]
        outcomes.append((run._outcome, swept))
    _core.write_file(file_name(file), _core.report(outcomes))


def _begin(options: Options, poll: Callable[[], None] | None = None) -> _core.Replay:
    given = {key: value for key, value in options.items() if value is not None}
    order, policy = (
        given.pop(key) if callable(given.get(key)) else None
        for key in ("queue_order", "match_policy")
    )
    if policy is not None and given.keys() & {"node_order", "selector"}:
        raise _core.InputError("node_order and selector cannot go with a match_policy function")
    texts = {}
    for key, value in given.items():
        if _core.option_kind(key) == "FILE" and not is_path(value):
            is_machine = key in ("machine", "nodes")
            name, text = machine_input(value) if is_machine else table_input(value, key)
            given[key], texts[name] = name, text or b""
    settings = [(key, encoded(value)) for key, value in given.items()]
    by_function = None if policy is None else ranking(policy)
    backend = _core.Replay(settings, texts, order, by_function, poll)
    return guarded(backend, order, policy, poll)


def _finish(backend: _core.Replay) -> Run:
    in_force, totals, jobs, text, series, outcome = backend.finish()
    return Run(in_force, json.loads(totals), jobs, text.rstrip(), {}, series, outcome)
