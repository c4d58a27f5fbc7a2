"""Policies and queue orders as functions, inputs from memory, and replays in steps."""
import copy
import gc
import os
import pickle
import random
import subprocess
import weakref
from pathlib import Path

import pandas
import pytest

import canopy

NODES = [{"name": "small", "cpus": 8, "gpus": 2, "gpu_type": "T4"},
         {"name": "large", "cpus": 16, "gpus": 4, "gpu_type": "A100"}]
STUDY = {"machine": "graphs/logs/gpu-nodes.csv", "jobs": "graphs/logs/gpu-jobs.csv"}


class Slip(Exception):
    pass


class Failing:
    """A policy that raises whenever it is told to."""

    def __init__(self):
        self.error = None

    def __call__(self, node, job):
        if self.error:
            raise self.error
        return node.free["gpu"]


def fewest_free_gpus(node, job):
    return node.free["gpu"]


def test_a_policy_sees_the_nodes_with_room_and_what_the_job_takes():
    seen = {}

    def largest(node, job):
        seen[node.name] = node, job
        return -node.size["gpu"]

    engine = canopy.Engine(NODES, policy=largest)
    engine.match(shape="slot/[core=10;gpu=0.5]")
    assert list(seen) == ["large"]

    assert engine.job(engine.match(shape="node/slot/core=2").job).nodes == ("large",)
    assert seen["large"] == (
        canopy.Node("large", {"core": 16, "gpu": 4}, {"core": 6, "gpu": 3.5}, {"A100": ""}),
        {"core": 2, "gpu": 0})


@pytest.mark.parametrize("shape, taken", [
    ("slot/node", {"core": 16, "gpu": 4}), ("slot/node/core=2", {"core": 16, "gpu": 4}),
    ("node=2/slot=2/core=3", {"core": 6, "gpu": 0}), ("slot=5/[core=2;gpu]", {"core": 2, "gpu": 1}),
    ("[node/slot{a}/[core=3;gpu];node/slot{b}/core]", {"core": 1, "gpu": 0}),
])
def test_a_job_takes_the_least_of_its_parts_and_all_of_a_whole_node(shape, taken):
    seen = {}
    engine = canopy.Engine(NODES, policy=lambda node, job: len(seen.setdefault(node.name, job)))

    assert engine.match(shape=shape)
    assert seen["large"] == taken


def test_cores_from_any_nodes_are_ranked_node_by_node():
    engine = canopy.Engine("graphs/machines/small-cluster.yaml",
                           policy=lambda node, job: node.name not in ("cpu07", "cpu12"))

    assert engine.job(engine.match(shape="core=50{x}").job).nodes == ("cpu07", "cpu12")


@canopy.pure
def decorated(node, job):
    return 0


def test_a_pure_policy_can_be_pickled():
    assert pickle.loads(pickle.dumps(decorated)) is decorated
    assert pickle.loads(pickle.dumps(canopy.pure(fewest_free_gpus))).function is fewest_free_gpus


def test_a_job_that_the_policy_has_left_pending_is_planned_by_the_next_call():
    policy = Failing()
    engine = canopy.Engine(NODES, policy=policy)
    engine.match(shape="slot=2/node", duration=100)
    engine.match(shape="slot/node", duration=10, operation="allocate_orelse_reserve")
    policy.error = Slip()
    with pytest.raises(Slip):
        engine.maintenance("small", 100, 50)
    policy.error = None
    engine.advance(105)

    assert (engine.job(2).state, engine.job(2).nodes) == ("allocated", ("large",))


def test_a_pass_that_raises_starts_nothing():
    scheduler = canopy.Scheduler(NODES, policy=lambda node, job: 1 / job["gpu"])
    scheduler.submit(1, shape="slot/gpu")
    scheduler.submit(2, shape="slot/core")
    with pytest.raises(ZeroDivisionError):
        scheduler.schedule()

    assert [row["gpu"] for row in scheduler.free()] == [2, 4]
    scheduler.cancel(1)
    scheduler.cancel(2)
    assert scheduler.schedule() == []


def test_stop_iteration_from_a_function_does_not_end_a_loop_quietly():
    replay = canopy.Replay(STUDY, queue_order=lambda job: next(iter([])))

    with pytest.raises(RuntimeError) as caught:
        list(replay)
    assert isinstance(caught.value.__cause__, StopIteration)


@pytest.mark.parametrize("policy", [fewest_free_gpus, canopy.pure(fewest_free_gpus)])
def test_a_function_gives_the_schedule_of_the_policy_that_it_copies(policy):
    ours = canopy.simulate(STUDY, match_policy="fewest-free-gpus")

    assert canopy.simulate(STUDY, match_policy=policy, verify=True).jobs == ours.jobs
    opposite = canopy.simulate(STUDY, match_policy=lambda node, job: -node.free["gpu"])
    assert opposite.jobs != ours.jobs


@pytest.mark.parametrize("keys, first", [((-1e-300, 0), "small"), ((2, -2), "large"),
                                         ((float("nan"), float("inf")), "large"),
                                         ((-1.5, -1.25), "small"), ((0.0, -0.0), "small")])
def test_keys_are_ordered_as_numbers_with_nan_last(keys, first):
    engine = canopy.Engine(NODES, policy=lambda node, job: keys[node.name == "large"])

    assert engine.job(engine.match(shape="slot/core").job).nodes == (first,)


@pytest.mark.parametrize("error", [Slip("mine"), canopy.InputError("mine"), KeyboardInterrupt()])
def test_what_a_policy_raises_comes_back_and_leaves_the_engine_whole(error):
    policy = Failing()
    engine = canopy.Engine(NODES, policy=policy, verify=True)
    engine.match(shape="slot/gpu")
    before = engine.free(), engine.jobs()

    policy.error = error
    with pytest.raises(type(error)) as caught:
        engine.match(shape="slot/gpu")
    policy.error = None

    assert caught.value is error
    assert (engine.free(), engine.jobs()) == before
    assert engine.match(shape="slot/gpu").job == 2


def test_a_policy_must_give_a_number_and_leave_its_engine_alone():
    with pytest.raises(TypeError, match="a match policy must return one number, got None"):
        canopy.Engine(NODES, policy=lambda node, job: None).match(shape="slot/gpu")
    engine = canopy.Engine(NODES, policy=lambda node, job: engine.cancel(1))
    with pytest.raises(RuntimeError, match="a call is under way"):
        engine.match(shape="slot/gpu")
    with pytest.raises(canopy.InputError, match="cannot be saved"):
        engine.save("state")


def test_a_policy_lives_as_long_as_any_copy_of_its_engine():
    policy = Failing()
    alive = weakref.ref(policy)
    engine = policy.engine = copy.copy(canopy.Engine(NODES, policy=policy))
    del policy
    gc.collect()
    assert engine.match(shape="slot/gpu")

    del engine
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("backfill", ["none", "easy", "conservative", "greedy"])
def test_a_scheduler_starts_every_job_once_however_often_its_policy_raises(backfill):
    dice = random.Random(1)

    def unsteady(node, job):
        if dice.random() < 0.1:
            raise Slip
        return node.free["gpu"]

    scheduler = canopy.Scheduler(NODES, policy=unsteady, backfill=backfill)
    for job in range(30):
        scheduler.submit(job, shape=f"slot/gpu={dice.randint(1, 3)}",
                         duration=10 * dice.randint(1, 4))
    started, running, slips = [], [], 0
    for _ in range(5000):
        try:
            new = [each.job for each in scheduler.schedule() if each.kind == "start"]
        except Slip:
            slips += 1
            continue
        started, running = started + new, running + new
        scheduler.advance(5)
        if running:
            scheduler.end(running.pop(0))

    assert slips > 0 and sorted(started) == list(range(30))
    assert [row["gpu"] for row in scheduler.free()] == [2, 4]


def test_an_order_that_reads_the_clock_is_asked_again():
    jobs = {"job_id": [1, 2, 3], "submit_time": [0, 1, 90], "duration": [100, 50, 10],
            "num_cpu": [1, 1, 1], "user": ["ann", "bob", "cy"], "account": ["a", "b", "c"]}
    asked = []

    def ageing(job):
        asked.append((job.user, job.account, job.now))
        return job.estimate - (job.now - job.submit)

    def starts(order):
        return canopy.simulate(jobs=jobs, processors=1, queue_order=order).jobs["start"]

    assert starts(lambda job: job.estimate) == [0, 110, 100]
    assert starts(ageing) == [0, 100, 150]
    assert [now for user, account, now in asked if (user, account) == ("bob", "b")] == [1, 90, 100]


def test_tables_in_memory_give_what_their_files_give():
    from_files = canopy.simulate(STUDY)
    frames = {key: pandas.read_csv(file) for key, file in STUDY.items()}

    for form in (lambda frame: frame, lambda frame: frame.to_dict("records"),
                 lambda frame: frame.to_dict("list"),
                 lambda frame: frame.set_index(frame.columns[0]),
                 lambda frame: frame.set_index(list(frame.columns[1:4])),
                 lambda frame: frame.set_index(frame.columns[0], drop=False),
                 lambda frame: dict(frame.convert_dtypes().assign(memory=pandas.NA)),
                 lambda frame: iter(frame.to_dict("records"))):
        run = canopy.simulate({key: form(frame) for key, frame in frames.items()})
        assert (run.jobs, run.series) == (from_files.jobs, from_files.series)


def test_a_frame_may_have_dates_lengths_of_time_and_lists_of_jobs_to_follow():
    jobs = pandas.DataFrame({"job_id": [1, 2], "num_cpu": 1, "after": [[], [1]],
                             "submit_time": pandas.to_datetime(["2026-01-01"] * 2),
                             "duration": pandas.to_timedelta(["1h", "90s"])})

    assert canopy.simulate(jobs=jobs, processors=2).jobs["end"] == [1767229200, 1767229290]
    assert jobs.duration.dtype.kind == "m"


def test_names_in_memory_stay_text_and_a_bad_cell_is_named():
    name = 'a,"b" \u00e9'
    job = {"job_id": 1, "duration": 5, "num_cpu": 1}
    run = canopy.simulate(jobs=[job], machine=[{"name": name, "cpus": 1}])
    assert run.jobs["nodes"] == [(name,)]
    with pytest.raises(canopy.InputError, match=r"<jobs>.csv:3: duration must be"):
        canopy.simulate(jobs=[job, {"job_id": 2, "duration": "soon"}], processors=1)
    with pytest.raises(canopy.InputError, match="differ in length"):
        canopy.simulate(jobs={"job_id": [1, 2], "duration": [5]}, processors=1)
    with pytest.raises(TypeError, match="jobs must be a path, a DataFrame"):
        canopy.simulate(jobs=7)


def test_jobspecs_and_a_machine_can_be_dicts():
    node = {"type": "node", "count": 2, "with": [{"type": "core", "count": 2}]}
    whole = {"type": "node", "count": 2, "exclusive": True}
    jobspec = {"version": 1, "resources": [whole], "tasks": [], "attributes": {}}
    jobs = [{"job_id": job, "duration": 5, "jobspec": jobspec} for job in (1, 2)]

    for table in jobs, pandas.DataFrame(jobs):
        run = canopy.simulate(
            jobs=table, machine={"version": 1, "machine": {"type": "cluster", "with": [node]}})
        assert run.jobs["start"] == [0, 5]


def test_steps_tell_the_story_of_the_run():
    replay = canopy.Replay(STUDY)
    starts, waiting, running = {}, set(), set()
    for step in replay:
        starts |= dict.fromkeys(step.started, step.time)
        waiting = (waiting | set(step.queued)) - set(step.started)
        running = (running - set(step.ended)) | set(step.started)
        assert replay.now == step.time
        assert (set(replay.waiting), set(replay.running)) == (waiting, running)
        assert all(replay.why(job) for job in replay.waiting[:1])

    run = replay.finish()
    assert run == canopy.simulate(STUDY) == replay.finish()
    assert starts == dict(zip(run.jobs["job_id"], run.jobs["start"]))
    assert replay.step() is None


def test_a_replay_that_has_raised_can_be_looked_at_but_not_go_on():
    policy = Failing()
    replay = canopy.Replay(STUDY, match_policy=policy)
    replay.run_until(100)
    policy.error = Slip()
    with pytest.raises(Slip):
        replay.finish()

    assert replay.running and replay.waiting and len(replay.free()) == 6
    with pytest.raises(canopy.InputError, match="cannot go on"):
        replay.step()


def test_the_report_is_that_of_the_program():
    flags = [f"--{key}={Path(file).absolute()}" for key, file in STUDY.items()]
    subprocess.run([os.environ["RESOURCE_SIM"], *flags, "--sweep=backfill=none,easy",
                    "--report=theirs.html"], check=True, capture_output=True)
    sweep = canopy.sweep(STUDY, {"backfill": ["none", "easy"]})
    sweep.report("ours.html")
    sweep.runs[0].report("one.html")

    assert Path("ours.html").read_text() == Path("theirs.html").read_text()
    assert "<svg" in Path("one.html").read_text()
    with pytest.raises(canopy.InputError, match="pickled"):
        pickle.loads(pickle.dumps(sweep.runs[0])).report("lost.html")


def test_the_series_average_to_the_totals():
    run = canopy.simulate(STUDY)
    series = pandas.DataFrame(run.series)

    assert series.time.is_monotonic_increasing and series.queue_length.max() > 0
    assert series.utilisation_gpu.mean() == pytest.approx(run.totals["utilisation_gpu"], abs=0.002)
