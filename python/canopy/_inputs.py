"""Machines, jobspecs, sets and tables, as files or in memory, in the form that C++ reads."""

import csv
import io
import json
import os
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple, Protocol

from . import _core
from ._text import FilePath, as_text, encoded


class DataFrame(Protocol):
    """What is used of a pandas.DataFrame, which this package does not need."""

    def to_csv(self, *arguments: Any, **options: Any) -> Any: ...


Document = FilePath | Mapping[str, Any]
# A DataFrame, a dict of columns, or rows that are dicts.
Table = DataFrame | Mapping[str, Iterable[Any]] | Iterable[Mapping[str, Any]]


class Input(NamedTuple):
    """A name for messages, whose extension tells the format. With no text, it is a file's."""

    name: bytes
    text: bytes | None = None


def is_path(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike))


def file_name(file: FilePath) -> bytes:
    return encoded(os.fspath(file))


def as_json(document: Mapping[str, Any]) -> bytes:
    return json.dumps(dict(document), ensure_ascii=False, default=_plain_number).encode()


def name_and_text(document: Document, what: str) -> tuple[bytes, bytes]:
    """Of JGF or R, in a file or parsed."""
    if isinstance(document, Mapping):
        return f"<{what}>".encode(), as_json(document)
    return file_name(document), _core.read_machine_file(file_name(document))


def machine_input(machine: Any) -> Input:
    """A file, a dict in the YAML format, or a table of nodes."""
    if is_path(machine):
        return Input(file_name(machine))
    if isinstance(machine, Mapping) and not _is_columns(machine):
        return Input(b"<machine>.yaml", as_json(machine))
    return table_input(machine, "machine")


def table_input(table: Any, what: str) -> Input:
    """As CSV, in which line 2 is the first row. Rows that have a jobspec become JSON Lines."""
    if hasattr(table, "to_csv"):
        table = _with_plain_columns(table, has_times=what == "jobs")
        if "jobspec" not in table and "after" not in table:
            return Input(f"<{what}>.csv".encode(), table.to_csv(index=False).encode())
        table = table.to_dict("records")
    rows = _rows_of(table, what)
    if any("jobspec" in row for row in rows):
        lines = (as_json({key: cell for key, cell in row.items() if not _is_empty(cell)})
                 for row in rows)
        return Input(f"<{what}>.jsonl".encode(), b"\n".join(lines))
    out = io.StringIO()
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.writer(out)
    writer.writerow(names)
    writer.writerows([_cell(row.get(name)) for name in names] for row in rows)
    return Input(f"<{what}>.csv".encode(), out.getvalue().encode())


def request(
    jobspec: Document | None, shape: str | None, options: Mapping[str, object]
) -> _core.Ask:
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
        return _core.Ask(b"<jobspec>", as_json(jobspec), flags)
    name = file_name(jobspec)
    try:
        return _core.Ask(name, _core.read_jobspec_file(name), flags)
    except _core.InputError as error:
        if b"=" in name:
            raise _core.InputError(f"{error}; a shape needs shape=") from None
        raise


def _plain_number(value: Any) -> Any:
    if not hasattr(value, "item"):
        raise TypeError(f"{value!r} cannot be part of a document")
    return value.item()


def _is_columns(table: Mapping[str, Any]) -> bool:
    return bool(table) and all(
        isinstance(column, Iterable) and not isinstance(column, (str, Mapping))
        for column in table.values()
    )


def _with_plain_columns(frame: Any, has_times: bool) -> Any:
    """Each named level of the index is a column too, and dates and lengths of time are seconds."""
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(level=levels) if levels else frame.copy(deep=False)
    for name, kind in frame.dtypes.items():
        if has_times and kind.kind in "mM":
            frame[name] = frame[name].map(_cell)
    return frame


def _rows_of(table: Any, what: str) -> list[Mapping[str, Any]]:
    if isinstance(table, Mapping) and _is_columns(table):
        try:
            table = [dict(zip(table, cells)) for cells in zip(*table.values(), strict=True)]
        except ValueError:
            raise _core.InputError(f"the columns of {what} differ in length") from None
    rows = list(table) if isinstance(table, Iterable) else [table]
    if not all(isinstance(row, Mapping) for row in rows):
        raise TypeError(f"{what} must be a path, a DataFrame, a dict of columns or a list of dicts")
    return rows


def _is_empty(cell: object) -> bool:
    """numpy and pandas each have several kinds of nothing."""
    return cell is None or (not isinstance(cell, str) and str(cell) in ("nan", "<NA>", "NaT"))


def _cell(value: object) -> str:
    if isinstance(value, (list, tuple)):  # the ids of `after`
        return ";".join(map(as_text, value))
    if _is_empty(value):
        return ""
    if isinstance(value, datetime):
        return str(int(value.replace(tzinfo=value.tzinfo or UTC).timestamp()))
    return as_text(value)
