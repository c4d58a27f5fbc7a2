import copy
import os
import pickle
from datetime import timedelta
from pathlib import Path
from xml.etree import ElementTree

import pandas
import pytest

import canopy

TWO_NODES = {
    "version": 1,
    "machine": {
        "type": "cluster",
        "with": [{"type": "node", "count": 2, "names": "n[1-2]",
                  "with": [{"type": "core", "count": 4}]}],
    },
}
ONE_CORE = "graphs/jobspecs/one-core.yaml"


def cores(count):
    slot = {"type": "slot", "count": 1, "label": "s", "with": [{"type": "core", "count": count}]}
    return {"version": 1, "resources": [slot], "tasks": [],
            "attributes": {"system": {"duration": 60}}}


def hosts(answer):
    return answer.resources["execution"]["nodelist"]


def complaint(call, *arguments, **options):
    with pytest.raises(canopy.InputError) as caught:
        call(*arguments, **options)
    return str(caught.value)


@pytest.fixture
def engine():
    return canopy.Engine(TWO_NODES, policy="lonode", match_format="rv1_nosched")


@pytest.fixture
def full(engine):
    assert engine.match(shape="slot=2/node", duration=100)
    return engine


def test_a_job_is_a_file_a_dict_or_a_shape(engine):
    answers = [engine.match(ONE_CORE), engine.match(Path(ONE_CORE)), engine.match(cores(2)),
               engine.match(shape="slot/core=3")]

    assert [answer.job for answer in answers] == [1, 2, 3, 4]
    assert [answer.resources["execution"]["R_lite"][0]["children"]["core"]
            for answer in answers] == ["0", "1", "2-3", "0-2"]


def test_a_text_format_gives_text():
    engine = canopy.Engine(Path("graphs/machines/laptop.yaml"), policy="low")

    assert engine.match(ONE_CORE).resources.split()[0] == "------------core0[1:x]"


def test_a_job_that_does_not_fit_is_a_false_answer(full):
    answer = full.match(ONE_CORE)

    assert not answer
    assert answer == canopy.Answer("no_match", job=None, start=None, resources=None)


@pytest.mark.parametrize("operation, count, verdict, job, start", [
    ("allocate_orelse_reserve", 1, "reserved", 2, 100),
    ("without_allocating_future", 1, "matched", None, 100),
    ("satisfiability", 1, "satisfiable", None, None),
    ("allocate_with_satisfiability", 5, "unsatisfiable", None, None),
])
def test_each_operation_has_its_verdict(full, operation, count, verdict, job, start):
    answer = full.match(cores(count), operation=operation)

    assert (answer.verdict, answer.job, answer.start) == (verdict, job, start)
    assert bool(answer) == (verdict != "unsatisfiable")


@pytest.mark.parametrize("duration", [90, 90.0, "1.5m", timedelta(seconds=90)])
def test_options_replace_what_a_jobspec_says(engine, duration):
    answer = engine.match(cores(1), duration=duration, hosts="n2", at=None)

    assert (hosts(answer), answer.resources["execution"]["expiration"]) == (["n2"], 90)


def test_a_list_stands_for_values_joined_by_commas():
    engine = canopy.Engine("graphs/machines/small-cluster.yaml")

    assert engine.match(shape="slot/node", require=["a100", "partition"])
    assert not engine.match(shape="slot/node", require=["a100", "^partition"])


def test_explain_says_when_and_why(full):
    why = full.explain(shape="slot/node")

    assert (why.verdict, why.at, why.blocking_jobs) == ("later", 100, [1])
    assert [(reason["cause"], reason["count"]) for reason in why.reasons] == [("busy", 2)]
    assert str(why).startswith("Not now; fits at 100.")


def test_a_suggestion_can_be_matched(engine):
    suggestion = engine.explain(cores(5)).suggestions[0]

    assert engine.match(shape=suggestion["shape"], duration=suggestion["duration"])


def test_cancel_frees_a_job_once(full):
    full.cancel(1)

    assert full.match(ONE_CORE)
    with pytest.raises(canopy.NoSuchJob, match="^job 1 has already ended$"):
        full.cancel(1)
    with pytest.raises(canopy.NoSuchJob, match="^there is no job 7$"):
        full.job(7)


def test_advance_ends_jobs_and_begins_reservations(full):
    full.match(ONE_CORE, operation="allocate_orelse_reserve")
    full.advance("100s")

    assert full.now == 100
    assert full.job(2) == canopy.Job(2, "allocated", 100, ONE_CORE)
    assert list(pandas.DataFrame(full.jobs()).state) == ["completed", "allocated"]


def test_a_node_that_is_down_is_passed_over(engine):
    assert engine.find("status=down") is None
    engine.set_status("/cluster0/n1", "down")

    assert [engine.status("/cluster0/n1"), engine.status("/cluster0/n2")] == ["down", "up"]
    assert engine.find("status=down")["execution"]["nodelist"] == ["n1"]
    assert hosts(engine.match(ONE_CORE)) == ["n2"]


def through_a_file(engine):
    engine.save("state")
    return canopy.Engine.restore(Path("state"), verify=True)


@pytest.mark.parametrize("duplicate", [
    through_a_file, copy.copy, copy.deepcopy, lambda engine: pickle.loads(pickle.dumps(engine)),
])
def test_a_restored_engine_goes_on_alike_and_on_its_own(full, duplicate):
    full.advance(10)
    second = duplicate(full)

    assert (second.now, second.jobs()) == (10, full.jobs())
    answer = second.match(ONE_CORE, operation="allocate_orelse_reserve")
    assert len(full.jobs()) == 1
    assert answer == full.match(ONE_CORE, operation="allocate_orelse_reserve")


def test_a_notebook_gets_the_picture(engine):
    picture = engine._repr_svg_()
    engine.graph("machine.svg")

    assert "n[1-2]" in "".join(ElementTree.fromstring(picture).itertext())
    assert Path("machine.svg").read_text() == picture
    assert "n2" in engine.tree("/cluster0/n2") and "n1" not in engine.tree("/cluster0/n2")


def test_an_error_has_the_file_the_line_and_the_cause(engine):
    Path("job.yaml").write_text(Path(ONE_CORE).read_text().replace("count: 1", "count: two", 1))

    with pytest.raises(ValueError, match=r"^job\.yaml:\d+: .*'two'"):
        engine.match("job.yaml")
    assert engine.match(ONE_CORE).job == 1


def test_slips_are_named(engine):
    assert "did you mean 'low'?" in complaint(canopy.Engine, TWO_NODES, policy="lo")
    assert "did you mean 'core'?" in complaint(engine.match, shape="slot/cores")
    assert "did you mean 'allocate'?" in complaint(engine.match, ONE_CORE, operation="alocate")
    assert "did you mean '--max-span'?" in complaint(engine.explain, ONE_CORE, maxspan=1)
    assert "did you mean 'down'?" in complaint(engine.set_status, "/cluster0", "dwn")
    assert complaint(engine.match, "slot/core=2").endswith("a shape needs shape=")
    assert complaint(engine.match, {"version": 1}).startswith("<jobspec>:1: ")
    assert complaint(engine.status, "/n3") == "no vertex has the path '/n3'"
    assert complaint(engine.advance, -1).endswith("got '-1'")
    assert complaint(canopy.Engine.restore, ONE_CORE).startswith(ONE_CORE)
    assert complaint(engine.save, "absent/state").startswith("absent/state: ")
    assert (engine.now, engine.jobs()) == (0, [])


@pytest.mark.parametrize("job", [{}, {"jobspec": ONE_CORE, "shape": "slot/core"}])
def test_a_job_is_given_in_one_way(engine, job):
    with pytest.raises(TypeError, match="either a jobspec or a shape"):
        engine.match(**job)


def test_a_file_name_need_not_be_utf8(engine):
    name = os.fsdecode(b"caf\xe9.yaml")

    assert complaint(engine.match, name).startswith("caf\\xe9.yaml: cannot be read")
    Path(name).write_text(Path(ONE_CORE).read_text())
    assert engine.job(engine.match(name).job).source == "caf\\xe9.yaml"


def test_a_file_name_is_not_cut_at_a_nul(engine):
    assert "has a NUL" in complaint(engine.save, "state\0.old")
    assert not Path("state").exists()


def test_no_output_replaces_an_input_but_the_restored_state(monkeypatch):
    texts = {
        "machine.yaml": Path("graphs/machines/laptop.yaml").read_text(),
        "job.dot": Path(ONE_CORE).read_text(),
        "jobs.swf": Path("utils/sim/samples/two-weeks.swf").read_text(),
    }
    for name, text in texts.items():
        Path(name).write_text(text)
    canopy.Engine("machine.yaml").save("state")
    canopy.simulate(jobs="jobs.swf")
    engine = canopy.Engine.restore("state")
    engine.match("job.dot")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")

    for name, text in texts.items():
        with pytest.raises(canopy.InputError, match="would overwrite the input file"):
            (engine.graph if name.endswith(".dot") else engine.save)(f"../{name}")
        assert Path("..", name).read_text() == text
    engine.save("../state")
    assert len(canopy.Engine.restore("../state").jobs()) == 1
