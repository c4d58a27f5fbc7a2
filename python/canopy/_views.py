"""What an engine, a scheduler and a replay all show of their machine."""

from typing import Any, Protocol


class Views(Protocol):
    def free(self, path: str | None, /) -> list[dict[str, Any]]: ...

    def outline(self, path: str | None, /) -> str: ...


class MachineViews:
    _backend: Views

    def free(self, path: str | None = None) -> list[dict[str, Any]]:
        """One row for each node, with its name and what is up and unheld now, by type.

        With a path, a name or a hostlist, only the nodes there. pandas.DataFrame takes the list.
        """
        return self._backend.free(path)

    def tree(self, path: str | None = None) -> str:
        """The machine, or what lies at a path, a name or a hostlist, as folded text."""
        return self._backend.outline(path)
