"""The same inputs and seed give the same numbers, whoever reads them and wherever they are computed."""

import os
import signal

import pytest
from distributed import LocalCluster
from sklearn.ensemble import RandomForestClassifier

import audit
from audit.results import CheckResult
from tests.helpers import cli, fitted, project, run, table

EVERYTHING = {
    "model": {"decision": {"threshold": 0.5, "adverse": "above"}},
    "data": {"positive": "yes", "current": "holdout.csv"},
    "features": {"a": {"changeable": True}, "colour": {"protected": True}},
    "audiences": ["developer", "customer", "manager", "governance"],
    "checks": {
        "alternatives": {},
        "priors": {"ranking": ["a", "b"]},
        "claims": {"statements": ["a matters most."]},
    },
}


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    forest = RandomForestClassifier(10, min_samples_leaf=5, random_state=0)
    model = fitted(table(300, 1, "binary"), forest)
    return project(tmp_path_factory.mktemp("runner"), EVERYTHING, "binary", model=model)


@pytest.fixture(scope="module")
def serial(spec):
    found = audit.run(spec, jobs=1)
    assert not found.results.gaps
    return found


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(n_workers=2, threads_per_worker=2, dashboard_address=None, host="127.0.0.1") as local:
        yield local


def test_workers_change_nothing(spec, serial):
    assert audit.run(spec, jobs=3).results == serial.results


@pytest.mark.parametrize("reader", ["developer", "customer", "manager"])
def test_audiences_change_no_number_and_no_verdict(spec, serial, reader):
    alone = audit.run(spec, audiences=[reader])
    assert alone.verdict == serial.verdict
    assert alone.checks == {name: serial.checks[name] for name in alone.checks}


def test_the_seed_does_change_them():
    first, second = (run({"seed": seed, "audiences": ["manager"]}) for seed in (1, 2))
    assert first.checks["permutation"].result != second.checks["permutation"].result


def test_a_cluster_gives_the_same_results(spec, serial, cluster):
    assert audit.run(spec, scheduler=cluster.scheduler_address).results == serial.results


def test_so_does_one_whose_worker_is_killed(tmp_path, cluster):
    parent, mark, armed = os.getpid(), tmp_path / "killed", []

    def model(rows):
        if armed and os.getpid() != parent and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return rows.a + rows.b

    keys, frame = {"data": {"target": "y"}, "audiences": ["manager"]}, table(200)
    here = audit.run(keys, model=model, holdout=frame)
    armed.append(True)
    there = audit.run(keys, model=model, holdout=frame, scheduler=cluster.scheduler_address)
    assert mark.exists()
    assert there.results == here.results


def test_an_address_that_is_no_schedulers_is_bad_input(spec):
    result = cli("run", spec, "--scheduler", "nonsense://")
    assert (result.exit_code, "No Dask scheduler" in result.text) == (2, True)


def test_a_result_cannot_lack_its_reference_or_limits(serial):
    whole = serial.checks["permutation"].model_dump()
    for missing in ({"reference": None}, {"limits": []}, {"limits": [" "]}):
        with pytest.raises(ValueError, match=r"reference|character"):
            CheckResult(**whole | missing)


def test_explanations_of_a_useless_model_say_so():
    noise = table(seed=2).assign(y=table(seed=3).y)
    found = run({"audiences": ["developer", "customer"]}, holdout=noise)
    assert found.verdict == "fail"
    for name in ("permutation", "local_shap", "dependence", "importance"):
        assert "unreliable model" in found.checks[name].limits[0]
    assert "unreliable model" in found.html("customer")


def test_a_notebook_shows_the_report_in_a_frame(serial):
    assert serial._repr_html_().startswith("<iframe")
    assert serial.verdict in repr(serial)
