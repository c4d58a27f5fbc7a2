"""Python values as the text that the C++ side parses, so that one parser judges every value."""

import os
from collections.abc import Sequence
from datetime import timedelta

from ._core import InputError

FilePath = str | os.PathLike[str]
Names = str | Sequence[str]  # a path, a name, a hostlist or a list of names
Time = float | str | timedelta  # seconds, or text such as "2h" or "01:30:00"


def as_text(value: object) -> str:
    """The value as it would be typed on a command line."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, timedelta):
        return f"{value.total_seconds():f}"
    if isinstance(value, (list, tuple)):
        return ",".join(map(as_text, value))
    if isinstance(value, (bytes, os.PathLike)):
        return os.fsdecode(value)
    return str(value)


def encoded(value: object) -> bytes:
    """The same as bytes, of which a file's name may be any but NUL."""
    text = as_text(value)
    if "\0" in text:
        raise InputError(f"{text!r} has a NUL in it")
    return os.fsencode(text)
