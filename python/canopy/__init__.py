"""Canopy, a graph-based resource matcher for HPC.

Engine holds a machine and matches jobs on it, and Scheduler puts a queue before that. simulate()
replays a job log, Replay does so step by step, and sweep() under many options.
"""

from . import _core
from ._core import InputError, JobFacts, NoSuchJob, VerificationError
from ._engine import Answer, Engine, Explanation, Job
from ._policy import Node, pure
from ._scheduler import Decision, Scheduler
from ._simulate import Replay, Run, Step, simulate
from ._sweep import Failure, Sweep, sweep

__all__ = [
    "Answer", "Decision", "Engine", "Explanation", "Failure", "InputError", "Job", "JobFacts",
    "NoSuchJob", "Node", "Replay", "Run", "Scheduler", "Step", "Sweep", "VerificationError", "pure",
    "simulate", "sweep",
]
__version__: str = _core.version
