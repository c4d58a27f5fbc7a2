"""Match policies that are Python functions."""

import functools
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

from . import _core

Amounts = dict[str, float]
Core = TypeVar("Core")


class Node(NamedTuple):
    """A node that has room for a job. Amounts are by type, in the machine's units.

    size: What it has.
    free: What of that is up and unheld when the job would start.
    """

    name: str
    size: Amounts
    free: Amounts
    properties: dict[str, str]


NodeKey = Callable[[Node, Amounts], float]


class Pure:
    """A policy whose answers are kept until the node changes. See pure()."""

    def __init__(self, function: NodeKey) -> None:
        functools.update_wrapper(self, function, updated=())
        self.function = function

    def __reduce__(self) -> str | tuple[type, tuple[NodeKey]]:
        """As a decorator, it has taken the name by which pickle would look for the function."""
        name = getattr(self, "__qualname__", "")
        is_global = getattr(sys.modules.get(self.__module__), name, None) is self
        return name if is_global else (Pure, (self.function,))

    def __call__(self, node: Node, job: Amounts) -> float:
        return self.function(node, job)


def pure(function: NodeKey) -> NodeKey:
    """Promise that a policy goes by its two arguments alone, so that far fewer calls are needed."""
    return Pure(function)


def ranking(policy: NodeKey) -> _core.Ranking:
    """It does not keep the policy alive."""
    if isinstance(policy, Pure):
        return _core.Ranking(policy.function, Node, True)
    return _core.Ranking(policy, Node, False)


class _OneCallAtATime:
    def __init__(self, core: object, functions: tuple[object, ...]) -> None:
        self._core = core
        self._functions = functions
        self._is_busy = False

    def __getattr__(self, name: str) -> Callable[..., Any]:
        method = getattr(self._core, name)

        def call(*arguments: object) -> Any:
            if self._is_busy:
                raise RuntimeError("a call is under way, and a policy or a queue order is in it")
            try:
                self._is_busy = True
                return method(*arguments)
            finally:
                self._is_busy = False

        return call


def guarded(core: Core, *functions: object) -> Core:
    """An object that calls a user's functions, which must not call it in turn, or let a thread in.

    It keeps the functions alive.
    """
    return cast(Core, _OneCallAtATime(core, functions))
