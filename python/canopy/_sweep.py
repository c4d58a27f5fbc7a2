"""Many replays, on any concurrent.futures.Executor."""

import itertools
import math
import os
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import _core
from ._core import InputError
from ._inputs import is_path
from ._simulate import Options, Run, label, merged, read_options, replay, write_report
from ._text import FilePath, as_text

Grid = Mapping[str, Iterable[Any]]


@dataclass(frozen=True)
class Failure:
    """A run of a sweep that gave no result.

    options: All of its options, so that simulate(failure.options) tries it again.
    swept: Those among them that come from the grid.
    error: What the run or the executor raised.
    """

    options: dict[str, Any]
    swept: dict[str, Any]
    error: Exception

    def __str__(self) -> str:
        name = " ".join(f"{key}={as_text(label(value))}" for key, value in self.swept.items())
        return f"{name or 'the run'}: {type(self.error).__name__}: {self.error}"


@dataclass(frozen=True)
class Sweep:
    """The runs that finished and those that failed, each in the order of the grid."""

    runs: list[Run]
    failures: list[Failure]

    @property
    def totals(self) -> list[dict[str, Any]]:
        """Rows for pandas.DataFrame: each finished run's swept values and its totals."""
        return [
            # The total `jobs` has the name of an option.
            {f"swept_{key}" if key in run.totals else key: label(value)
             for key, value in run.swept.items()} | run.totals
            for run in self.runs
        ]

    def report(self, file: FilePath) -> None:
        """Write one page of HTML that compares the runs, if they were made in this process."""
        if not self.runs:
            raise InputError("no run has finished, so there is nothing to report")
        write_report(self.runs, file)


def sweep(options: Options | FilePath, grid: Grid, executor: Executor | None = None) -> Sweep:
    """Replay a log with every combination of the grid's values, the last key varying fastest.

    `options` are as for simulate(), and `grid` is such as {"backfill": ["none", "easy"]}. Without
    an executor there is one thread for each core. The workers of another executor need this module,
    and the input files under the same paths; it is left running.

    A run that fails goes into Sweep.failures, with one warning for all, and the others go on.
    """
    # Rows that can be read only once must serve every run.
    base = {key: list(value) if isinstance(value, Iterator) else value
            for key, value in read_options(options).items()}
    points = _points_of(grid)
    runs = [_with_full_paths(merged(base, point)) for point in points]
    outcomes = _on_threads(runs) if executor is None else _run_all(executor, replay, runs)

    result = Sweep([], [])
    for point, run_options, outcome in zip(points, runs, outcomes):
        if isinstance(outcome, Run):
            result.runs.append(replace(outcome, swept=point))
        else:
            result.failures.append(Failure(run_options, point, outcome))
    if result.failures:
        warnings.warn(
            f"{len(result.failures)} of {len(runs)} runs failed, and are in Sweep.failures; "
            f"the first is {result.failures[0]}",
            RuntimeWarning,
            stacklevel=2,
        )
    return result


def _points_of(grid: Grid) -> list[dict[str, Any]]:
    axes = []
    for key, values in grid.items():
        if isinstance(values, (str, bytes)) or not isinstance(values, Iterable):
            raise InputError(f"the grid needs a list of values for {key}, got {values!r}")
        axes.append(list(itertools.islice(values, _core.sweep_runs + 1)))
        if not axes[-1]:
            raise InputError(f"the grid has no values for {key}")
    if math.prod(map(len, axes)) > _core.sweep_runs:
        raise InputError(f"a sweep has at most {_core.sweep_runs} runs")
    return [dict(zip(grid, values)) for values in itertools.product(*axes)]


def _with_full_paths(options: Options) -> dict[str, Any]:
    """A worker has a working folder of its own. An unknown key, which no run survives, raises."""
    return {
        key: str(Path(as_text(value)).absolute())
        if _core.option_kind(key) == "FILE" and is_path(value) and value not in ("", "none")
        else value
        for key, value in options.items()
    }


def _on_threads(runs: list[dict[str, Any]]) -> list[Run | Exception]:
    """Ctrl-C reaches only the main thread, which then tells the others to stop."""
    stopping = threading.Event()

    def poll() -> None:
        if stopping.is_set():
            raise CancelledError

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as threads:
        try:
            return _run_all(threads, lambda options: replay(options, poll), runs)
        finally:
            stopping.set()


def _run_all(
    executor: Executor, work: Callable[[Options], Run], runs: list[dict[str, Any]]
) -> list[Run | Exception]:
    futures: list[Future[Run]] = []
    try:
        for options in runs:
            futures.append(_submitted(executor, work, options))
        return [_outcome_of(future) for future in futures]
    except BaseException:
        for future in futures:
            future.cancel()
        raise


def _submitted(executor: Executor, work: Callable[[Options], Run], options: Options) -> Future[Run]:
    """A pool that has broken refuses further runs, and may yet have finished earlier ones."""
    try:
        return executor.submit(work, options)
    except Exception as error:
        refused: Future[Run] = Future()
        refused.set_exception(error)
        return refused


def _outcome_of(future: Future[Run]) -> Run | Exception:
    try:
        return future.result()
    except Exception as error:
        return error
