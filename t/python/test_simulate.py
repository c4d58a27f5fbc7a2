import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas
import pytest

import canopy

LOG = "utils/sim/samples/two-weeks.swf"


def resource_sim(*arguments):
    return subprocess.check_output([os.environ["RESOURCE_SIM"], *arguments], text=True)


@pytest.fixture
def small():
    """Job 1 fills the machine, so 2 and 3 wait. Job 4 can never run."""
    Path("nodes.csv").write_text(
        "name,cpus,gpus,min_mhz,max_mhz,idle_watts,max_watts\n"
        "a,4,1,1000,3000,50,150\nb,4,1,1000,3000,50,150\n")
    Path("jobs.csv").write_text(
        "job_id,submit_time,duration,estimate,num_inst,num_cpu,num_gpu,memory,priority\n"
        "1,0,100,100,2,4,0,0,1\n2,5,30,40,2,3,0.5,0,7\n3,10,20,20,2,4,0,0,\n4,10,1,1,1,9,0,0,1\n")
    return {"jobs": "jobs.csv", "machine": Path("nodes.csv")}


def test_a_run_gives_what_resource_sim_does():
    flags = ["--jobs", LOG, "--backfill", "conservative", "--load", "1.5"]
    run = canopy.simulate(jobs=LOG, backfill="conservative", load=1.5)

    assert run.totals == json.loads(resource_sim(*flags, "--json"))
    assert f"{run}\n" == resource_sim(*flags, "--out", "out.csv")
    times = ["job_id", "start", "end"]
    assert pandas.DataFrame(run.jobs)[times].equals(pandas.read_csv("out.csv")[times])


def test_each_job_has_a_row(small):
    run = canopy.simulate(small)

    assert run.jobs == {
        "job_id": [1, 2, 3, 4],
        "submit": [0, 5, 10, 10],
        "start": [0, 100, 130, None],
        "end": [100, 130, 150, None],
        "wait": [0, 95, 120, None],
        "cpus": [8, 6, 8, 9],
        "gpus": [0, 1, 0, 0],
        "nodes": [("a", "b"), ("a", "b"), ("a", "b"), ()],
    }
    assert pandas.DataFrame(run.jobs).wait.mean() == pytest.approx(run.totals["avg_wait"])


def test_frequency_scaling_adds_a_column(small):
    Path("jobs.csv").write_text("job_id,duration,num_cpu\n1,10,1\n")

    assert canopy.simulate(small, policy="dvfs", scale=False).jobs["mhz"] == [3000]


def test_a_log_of_jobspecs_has_text_ids_and_no_sizes():
    jobspec = json.loads(Path("graphs/jobspecs/pinned.json").read_text())
    Path("jobs.jsonl").write_text(json.dumps({"job_id": "é", "duration": 5, "jobspec": jobspec}))
    jobs = canopy.simulate(jobs="jobs.jsonl", machine="graphs/machines/small-cluster.yaml").jobs

    assert (jobs["job_id"], jobs["end"], jobs["cpus"]) == (["é"], [5], [None])


def test_keywords_win_over_an_options_file_and_none_unsets(small):
    Path("study").mkdir()
    Path("study/run.yaml").write_text("jobs: ../jobs.csv\nbackfill: none\nqueue_order: sjf\n")
    run = canopy.simulate("study/run.yaml", processors=8, backfill="greedy", queue_order=None)

    assert (run.options["backfill"], run.options["queue_order"]) == ("greedy", "fifo")


def test_the_docstring_lists_the_options():
    assert "backfill=RULE: " in canopy.simulate.__doc__


@pytest.mark.parametrize("options, message", [
    ({"backfil": "easy"}, "unknown option 'backfil'; did you mean 'backfill'?"),
    ({"load": 0}, "load must be a number above 0"),
    ({"jobs": "absent.swf"}, "absent.swf: cannot be read"),
    ({"jobs": "bad.csv"}, "bad.csv:2: duration must be "),
])
def test_bad_input_raises_the_message_of_resource_sim(small, options, message):
    Path("bad.csv").write_text("job_id,duration\n1,long\n")

    with pytest.raises(canopy.InputError) as caught:
        canopy.simulate(small, **options)
    assert str(caught.value).startswith(message)


def test_a_key_function_orders_the_queue():
    by_key = canopy.simulate(jobs=LOG, queue_order=lambda job: job.duration)

    assert by_key.jobs == canopy.simulate(jobs=LOG, queue_order="sjf").jobs
    assert by_key.jobs != canopy.simulate(jobs=LOG).jobs


def test_a_key_function_may_keep_the_facts(small):
    seen = []
    canopy.simulate(small, queue_order=lambda job: seen.append(job) or 0)

    job = seen[1]
    assert (job.id, job.submit, job.ready, job.duration, job.estimate) == (2, 5, 5, 30, 40)
    assert (job.instances, job.cpus, job.gpus, job.priority) == (2, 3, 0.5, 7)


def test_the_error_of_a_key_function_comes_through(small):
    with pytest.raises(ZeroDivisionError):
        canopy.simulate(small, queue_order=lambda job: 1 / job.submit)


@pytest.mark.parametrize("key", [None, "1", (1, 2)])
def test_a_key_is_one_number(small, key):
    with pytest.raises(TypeError, match="a queue order must return one number, got "):
        canopy.simulate(small, queue_order=lambda job: key)


def test_other_threads_run_during_a_replay():
    """The log comes through a pipe, which only another thread of this process fills."""
    os.mkfifo("piped.swf")
    with ThreadPoolExecutor(1) as thread:
        run = thread.submit(canopy.simulate, jobs="piped.swf")
        Path("piped.swf").write_text(Path(LOG).read_text())

    assert run.result().jobs == canopy.simulate(jobs=LOG).jobs


def test_replays_with_key_functions_go_side_by_side():
    both_have_begun = threading.Barrier(2, timeout=60)

    def key(job):
        if job.id == 1:
            both_have_begun.wait()
        return job.duration

    with ThreadPoolExecutor(2) as threads:
        runs = [threads.submit(canopy.simulate, jobs=LOG, queue_order=key) for _ in range(2)]

    assert runs[0].result() == runs[1].result()


# Ctrl-C comes with the first job. The key is made of built-ins, so no bytecode runs that would
# notice the signal for us, and it records the jobs that were reached.
INTERRUPTED = f"""
import collections, ctypes, functools, signal, canopy
signal.signal(signal.SIGINT, signal.default_int_handler)
reached = collections.defaultdict(functools.partial(ctypes.CDLL(None)["raise"], signal.SIGINT))
try:
    canopy.simulate(jobs="{LOG}", queue_order=reached.__getitem__)
except KeyboardInterrupt:
    print(len(reached))
"""


def test_ctrl_c_stops_a_replay_before_its_end():
    reached = subprocess.check_output([sys.executable, "-c", INTERRUPTED], timeout=60)

    assert 0 < int(reached) < 10
