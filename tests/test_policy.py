"""No spec gets a failing model past a policy."""

import datetime

import numpy as np
import pytest

import audit
from audit.api import execute
from audit.plan import make_plan
from audit.provenance import sha256
from audit.registry import known_checks
from audit.spec.fields import Looser
from tests.helpers import codes, project, table, write_yaml

WAIVER = {
    "finding": "leak-declared",
    "reason": "Pilot only",
    "approver": "Model risk",
    "expires": "2030-06-30",
}
LEAK = {"features": {"a": {"available": "after"}}}
BAR = {"requirements": [{"name": "fit", "metric": "r2", "min": 0.9}]}
PINNED = {"sha256": {"holdout": "0" * 64}, "data": {"target": "y"}}


def audited(folder, spec=None, policy=None, date=datetime.date(2030, 1, 1), **tables):
    policy = policy and write_yaml(folder / "policy.yaml", policy)
    return execute(make_plan(project(folder, spec, **tables), policy=policy), date=date)


@pytest.mark.parametrize(
    ("policy", "spec"),
    [
        (LEAK, {"features": {"a": {"available": "before"}}}),
        (LEAK, {"waivers": [WAIVER]}),
        (LEAK, {"audiences": [{"name": "manager", "drop": ["leakage", "permutation"]}]}),
        (
            LEAK,
            {"groups": {"hidden": ["a", "noise"]}, "checks": {"permutation": {"repeats": 1, "rows": 100}}},
        ),
        (BAR, {"requirements": [{"name": "fit", "metric": "r2", "min": 0.1}]}),
        (BAR, {"checks": {"requirements": {"min_rows": 100000}}}),
        (BAR, {"waivers": [WAIVER | {"finding": "requirement-missed"}]}),
    ],
)
def test_a_spec_cannot_turn_a_fail_into_a_pass(tmp_path, policy, spec):
    assert audited(tmp_path, spec, policy).verdict == "fail"


@pytest.mark.parametrize(
    ("policy", "spec", "cause"),
    [
        (BAR, {"data": {"weight": "w"}}, "Weights"),
        (BAR, {"model": {"path": None, "scores": "w"}}, "Scores alone"),
        (BAR, {"data": {"missing": ["99"]}}, "can hide outcomes"),
        (BAR, {"data": {"missing": ["red", "green"]}}, "and groups"),
        (BAR | {"data": {"missing": ["?"]}}, {"data": {"missing": ["?", "red"]}}, r"policy says \[\?\]"),
        (BAR, {"data": {"entity": "colour", "weight": "w"}}, r"allow: \[weight, entity\]"),
        ({"requirements": [{"metric": "recall", "min": 0.9}]}, {"data": {"positive": "no"}}, "The class"),
        ({"requirements": [{"metric": "mae", "max": 1, "by": "w"}]}, {"data": {"id": "w"}}, "each group of"),
        ({"model": {"inputs": ["a", "b"]}}, {"model": {"inputs": ["b", "a"]}}, r"policy says \[a, b\]"),
        (PINNED | {"data": {}}, {}, "The target decides"),
        (PINNED, {"data": {"time": "w"}}, "not taken for copies"),
        (PINNED, {"data": {"sheet": "Easy"}}, "The sheet decides"),
        (PINNED, {"model": {"classes": ["yes", "no"]}}, "list of classes"),
        (BAR | {"data": {"target": "y"}}, {"data": {"target": "w"}}, "the policy says"),
        (
            {"decision": {"threshold": 1, "adverse": "above"}},
            {"model": {"decision": {"threshold": 9, "adverse": "above"}}},
            "not the policy's decision",
        ),
    ],
)
def test_a_spec_cannot_choose_what_is_measured(tmp_path, policy, spec, cause):
    holdout = table(300, 2).assign(w=1.0, y=lambda f: np.where(f.index < 5, 99, f.y))
    with pytest.raises(audit.InputError, match=cause):
        audited(tmp_path, spec, policy, holdout=holdout)


def test_a_policy_can_name_the_files_that_must_be_audited(tmp_path):
    project(tmp_path)
    policy = PINNED | {"sha256": {"holdout": sha256(tmp_path / "holdout.csv").upper()}}
    assert audited(tmp_path, policy=policy).verdict == "pass"
    with pytest.raises(audit.InputError, match="not the file that the policy names"):
        audited(tmp_path, policy=policy, holdout=table(300, 2)[:250])


@pytest.mark.parametrize("consent", [{"allow": "entity"}, {"data": {"entity": "colour"}}])
def test_a_policy_can_consent_to_a_key(tmp_path, consent):
    spec = project(tmp_path, {"data": {"entity": "colour"}})
    assert make_plan(spec, policy=write_yaml(tmp_path / "policy.yaml", consent)).spec.data.entity == "colour"


def test_the_seed_and_the_bands_are_the_policys(tmp_path):
    policy = write_yaml(tmp_path / "policy.yaml", {"checks": {"fairness": {"by": "a"}}, "seed": 4})
    spec = {"data": {"target": "y"}, "checks": {"fairness": {"bands": {"a": [1000]}}}, "seed": 17}
    plan = make_plan(spec, policy=policy)
    assert (plan.spec.seed, plan.spec.checks["fairness"]["bands"]) == (4, {})
    assert plan.enforcer.overruled == ["The spec sets its own seed.", "The spec sets its own fairness.bands."]


def bars():
    for name, check in known_checks().items():
        for key, field in check.types()[0].model_fields.items():
            ways = [mark.way for mark in field.metadata if isinstance(mark, Looser)]
            if ways in (["higher"], ["lower"]) and type(field.default) in (int, float):
                step = 1 if field.annotation is int else field.default / 100
                yield pytest.param(
                    name, key, field.default, step * (1 if ways == ["higher"] else -1), id=f"{name}.{key}"
                )


@pytest.mark.parametrize(("check", "key", "default", "step"), list(bars()))
def test_every_bar_can_be_tightened_and_not_loosened(tmp_path, check, key, default, step):
    policy = write_yaml(tmp_path / "policy.yaml", {"title": "Defaults"})

    def planned(value, policy):
        keys = {"data": {"target": "y"}, "checks": {check: {key: value}}}
        plan = make_plan(keys, policy=policy)
        return plan.spec.checks[check][key], plan.loosened(), plan.enforcer and plan.enforcer.overruled

    assert planned(default + step, policy) == (default, [], [f"The spec sets its own {check}.{key}."])
    assert planned(default - step, policy) == (default - step, [], [])
    assert f"{check}.{key} is" in planned(default + step, None)[1][0]


def test_a_required_check_that_cannot_run_is_not_a_pass(tmp_path):
    found = audited(tmp_path, policy={"require": ["drift"], "record": ["owner"]})
    assert (found.verdict, found.results.incomplete) == ("review", True)
    assert found.checks["requirements"].result["record_missing"] == ["owner"]


@pytest.mark.parametrize(
    ("waiver", "day", "state", "verdict"),
    [
        ({}, "2030-06-30", "applied", "pass"),
        ({}, "2030-07-01", "expired", "fail"),
        ({"features": ["b"]}, "2030-01-01", "unused", "fail"),
    ],
)
@pytest.mark.parametrize("in_policy", [False, True])
def test_waivers(tmp_path, waiver, day, state, verdict, in_policy):
    waivers = {"waivers": [WAIVER | waiver]}
    spec, policy = (LEAK, waivers) if in_policy else (LEAK | waivers, None)
    found = audited(tmp_path, spec, policy, datetime.date.fromisoformat(day))
    assert (found.results.waivers[0].state, found.verdict) == (state, verdict)
    assert codes(found.checks["leakage"])["leak-declared"] == ("note" if state == "applied" else "fail")
    page_one = found.html().partition('<section class="check"')[0]
    assert "Model risk" in page_one
    assert "known only after" in page_one
