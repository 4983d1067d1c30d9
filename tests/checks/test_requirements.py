import numpy as np
import pandas as pd
import pytest
import yaml
from scipy.stats import bootstrap
from statsmodels.stats.proportion import proportion_confint

import audit
from audit.errors import InputError
from tests.checks.scan_sets import only, people, scored, section, spec_for
from tests.helpers import codes, merged, run


@pytest.fixture(scope="module")
def frame():
    rows = people(np.random.default_rng(0), 900)
    return scored(rows, noise=1 + (rows.group == "r"))


def judged(holdout, bar, task="regression", design="plain", **checks):
    return only(["requirements"], spec_for(task, design, requirements=[bar], checks=checks), holdout)[0]


def worst(check):
    return check.result["requirements"][0]["scopes"][0]


def under(policy, spec, holdout, folder):
    (folder / "policy.yaml").write_text(yaml.safe_dump({"allow": ["scores"]} | policy))
    spec = merged({"model": {"scores": "score"}, "data": {"target": "y"}, "audiences": ["manager"]}, spec)
    return audit.run(spec, holdout=holdout, policy=folder / "policy.yaml").results.checks["requirements"]


@pytest.mark.parametrize(
    ("offsets", "expected"),
    [
        ({"max": 0.2}, {}),
        ({"max": 0.01}, {"requirement-unclear": "review"}),
        ({"max": -0.01}, {"requirement-unclear": "review"}),
        ({"max": -0.2}, {"requirement-missed": "fail"}),
        ({"min": 0.2}, {"requirement-missed": "fail"}),
        ({"min": -0.2, "max": 0.2}, {}),
    ],
)
def test_a_bar_is_judged_by_the_whole_interval(frame, offsets, expected):
    error = (frame.y - frame.score).abs().mean()
    assert (
        codes(judged(frame, {"metric": "mae"} | {end: error + by for end, by in offsets.items()})) == expected
    )


def test_figures_equal_an_independent_calculation(frame):
    bar = {"metric": "mae", "max": 5, "segment": "west", "where": {"age": {"min": 30}}}
    named = {"named": {"west": {"region": ["W", "C"]}}}
    rows = frame[frame.region.isin(["W", "C"]) & (frame.age >= 30)]
    errors, found = (rows.y - rows.score).abs(), worst(judged(frame, bar, segments=named))
    assert (found["rows"], found["value"]) == (len(rows), pytest.approx(errors.mean()))
    interval = bootstrap((errors,), np.mean, n_resamples=2000, random_state=0).confidence_interval
    assert (found["low"], found["high"]) == pytest.approx(interval, abs=0.02)
    weighted = worst(judged(frame, bar, design="weights", segments=named))
    assert weighted["value"] == pytest.approx(np.average(errors, weights=rows.w))


def test_every_group_must_meet_the_bar(frame):
    check = judged(frame, {"name": "even", "metric": "mae", "max": 1.1, "by": "group"})
    [finding] = check.findings
    assert (finding.severity, finding.features, finding.requirement) == ("fail", ["group"], "even")
    assert "“group” is r" in finding.message
    assert (
        len(judged(frame, {"metric": "mae", "max": 5, "by": "age"}).result["requirements"][0]["scopes"]) == 4
    )


def test_a_group_with_no_outcomes_is_not_passed_over(frame):
    check = judged(
        frame.assign(y=frame.y.mask(frame.group == "r")), {"metric": "mae", "max": 1.1, "by": "group"}
    )
    assert codes(check) == {"requirement-unclear": "review"}


def test_a_tiny_group_is_neither_named_nor_measured(frame):
    check = judged(
        frame.assign(group=frame.group.mask(frame.index < 3, "Ann Lee")),
        {"metric": "mae", "max": 5, "by": "group"},
    )
    assert worst(check)["value"] is None
    assert "Ann Lee" not in check.findings[0].message


def test_many_rows_of_one_entity_prove_nothing(frame):
    assert codes(judged(frame.assign(person=1), {"metric": "mae", "max": 5}, design="entities")) == {
        "requirement-unclear": "review"
    }


def test_a_rate_rests_on_its_own_rows_and_few_events_widen_it():
    def recall(hits, misses, bar):
        holdout = pd.DataFrame(
            {"y": [1] * (hits + misses) + [0] * 300, "score": [0.9] * hits + [0.1] * (misses + 300)}
        )
        spec = spec_for("binary", requirements=[{"metric": "recall", "min": bar}])
        return worst(
            only(
                ["requirements"],
                merged(spec, {"model": {"inputs": None}, "checks": {"fairness": {"by": []}}}),
                holdout,
            )[0]
        )

    assert recall(9, 1, 0.5)["outcome"] == "unclear"
    assert recall(1, 9, 0.8)["outcome"] == "missed"
    found = recall(39, 1, 0.9)
    assert (found["outcome"], found["low"]) == (
        "unclear",
        pytest.approx(proportion_confint(39, 40, method="wilson")[0]),
    )


def test_asking_for_more_rows_does_not_excuse_a_miss(frame):
    check = judged(frame, {"metric": "mae", "max": 0.1}, requirements={"min_rows": 10**6})
    assert codes(check) == {"requirement-missed": "fail"}


def test_the_spec_cannot_choose_the_rows_of_a_policys_bar(frame, tmp_path):
    policy = {"requirements": [{"metric": "mae", "max": 1.1, "segment": "key"}]}
    spec = {"checks": {"segments": {"named": {"key": {"group": "p"}}}}}
    with pytest.raises(InputError, match="same file"):
        under(policy, spec, frame, tmp_path)
    policy["checks"] = {"segments": {"named": {"key": {"group": "r"}}}}
    assert codes(under(policy, spec, frame, tmp_path)) == {"requirement-missed": "fail"}


def test_a_policy_can_ask_for_the_record(frame, tmp_path):
    check = under({"record": ["owner", "data_origin"]}, {"record": {"owner": "Risk"}}, frame, tmp_path)
    assert check.result["record_missing"] == ["data_origin"]
    assert codes(check) == {"record-incomplete": "review"}


def test_no_bar_is_not_a_pass(frame):
    assert only(["requirements"], {}, frame)[0].status == "not_run"


@pytest.mark.parametrize(
    ("bar", "cause"),
    [
        ({"metric": "recall"}, "cannot be measured"),
        ({"segment": "x"}, "no segment"),
        ({"where": {"age": 3}}, "In no held-out row"),
    ],
)
def test_bad_bars_are_refused(frame, bar, cause):
    with pytest.raises(InputError, match=cause):
        judged(frame, {"metric": "mae", "max": 1} | bar)


def test_a_missed_bar_fails_the_audit_with_the_interval_that_performance_prints():
    bars = [{"metric": "rmse", "max": limit} for limit in (*range(5, 17), 0.5)]
    audited = run({"requirements": bars, "audiences": ["manager"]})
    checks = audited.results.checks
    metric = next(m for m in checks["performance"].result["metrics"] if m["name"] == "rmse")
    assert (audited.verdict, worst(checks["requirements"])["high"]) == ("fail", metric["high"])
    assert "Missed" in section(audited, "requirements", lay=True)
    assert "3 more requirements" in section(audited, "requirements")


def test_naming_every_value_does_not_dissolve_a_policys_groups(frame, tmp_path):
    ages = np.resize(np.arange(20, 80), len(frame))
    holdout = frame.assign(age=ages, score=frame.score + 3 * (ages >= 65))
    policy = {"requirements": [{"metric": "mae", "max": 2, "by": "age"}]}
    spec = {"features": {"age": {"values": {age: f"aged {age}" for age in range(20, 80)}}}}
    assert codes(under(policy, spec, holdout, tmp_path)) == {"requirement-missed": "fail"}
