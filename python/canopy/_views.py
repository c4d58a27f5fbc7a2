"""What an engine, a scheduler and a replay all show of their machine."""

from typing import Any, Protocol

from ._text import Names, encoded


class Views(Protocol):
    def free(self, path: bytes | None, /) -> list[dict[str, Any]]: ...

    def outline(self, path: bytes | None, /) -> str: ...


class MachineViews:
    _backend: Views

    def __copy__(self) -> Any:
        raise TypeError(f"a {type(self).__name__} cannot be copied")

    def free(self, path: Names | None = None) -> list[dict[str, Any]]:
        """One row for each node, with its name and what is up and unheld now, by type.

        With a path, a name or a hostlist, only the nodes there. pandas.DataFrame takes the list.
        """
        return self._backend.free(None if path is None else encoded(path))

    def tree(self, path: Names | None = None) -> str:
        """The machine, or what lies at a path, a name or a hostlist, as folded text."""
        return self._backend.outline(None if path is None else encoded(path))
