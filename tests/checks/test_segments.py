import numpy as np
import pandas as pd
import pytest
from sklearn.svm import LinearSVC

from audit.errors import InputError
from tests.checks.scan_sets import (
    DESIGNS,
    TASKS,
    on_defects,
    on_noise,
    only,
    people,
    scored,
    section,
    spec_for,
)
from tests.helpers import codes, fitted, run, table


@pytest.fixture(scope="module")
def frame():
    return people(np.random.default_rng(0))


def segments(holdout, task="regression", design="plain", **options):
    return only(["segments"], spec_for(task, design, checks={"segments": options}), holdout)[0]


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("task", TASKS)
def test_the_three_scans_find_their_defects_and_keep_quiet_on_noise(task, design):
    assert all(on_defects(0, task, design).values())
    alarms = pd.DataFrame([on_noise(seed, task, design, rows=600) for seed in range(2)]).sum()
    assert alarms.sum() <= 1


def test_a_lean_in_two_columns_is_found_and_measured(frame):
    check = segments(scored(frame, push=2 * ((frame.region == "N") & (frame.age >= 50))))
    first = check.result["segments"][0]
    assert codes(check) == {"segment-weak": "review"}
    assert first["description"] == "“region” is N and “age” is 50 or more"
    assert first["outcome"] - first["estimate"] == pytest.approx(2, abs=0.2)
    assert "too low" in check.findings[0].message


def test_noisier_outcomes_are_not_called_a_fault(frame):
    check = segments(scored(frame, noise=1 + 2 * (frame.region == "N")))
    assert codes(check) == {"segment-hard": "note"}
    assert "also vary" in check.findings[0].message
    assert "worse than it could" not in check.headline


def test_a_lean_everywhere_is_not_blamed_on_a_slice(frame):
    assert codes(segments(scored(frame, push=2))) == {}


def test_a_threshold_on_useless_scores_makes_no_weak_slice(frame):
    holdout = frame.assign(score=0.45 + 0.04 * frame.a, y=(frame.luck > 1) * 1)
    assert codes(segments(holdout, "binary")) == {}


def test_an_exact_model_has_no_weak_slice(frame):
    assert codes(segments(frame.assign(y=1e10 + frame.a + frame.b, score=1e10 + frame.b + frame.a))) == {}


def test_a_rare_outcome_that_the_model_misses_is_a_fault():
    rng = np.random.default_rng(3)
    holdout = people(rng, 20_000).assign(score=rng.uniform(0.005, 0.015, 20_000))
    holdout["y"] = (rng.random(20_000) < np.where(holdout.region == "N", 0.1, holdout.score)) * 1
    assert codes(segments(holdout, "binary")).get("segment-weak") == "review"


@pytest.mark.parametrize(
    ("task", "estimator"), [("binary", None), ("multiclass", None), ("multiclass", LinearSVC())]
)
def test_wrong_classes_in_a_slice_are_found(task, estimator):
    holdout, model = table(3000, 3, task), fitted(table(3000, task=task), estimator)
    assert "segment-weak" not in codes(only(["segments"], {}, holdout, model=model)[0])
    swapped = holdout.y.replace({"yes": "no", "no": "yes", "low": "high", "high": "low"})
    [check] = only(
        ["segments"], {}, holdout.assign(y=holdout.y.mask(holdout.colour == "blue", swapped)), model=model
    )
    assert check.headline.startswith("The model does worse than it could where")
    assert "“colour” is blue" in check.headline


def test_bare_labels_are_weak_only_where_other_labels_would_do_better(frame):
    holdout = scored(frame, "binary").assign(score=lambda f: (f.score > 0.5) * 1)
    assert "segment-weak" not in codes(segments(holdout, "binary"))
    flipped = holdout.assign(y=holdout.y.mask(frame.region == "N", 1 - holdout.y))
    assert codes(segments(flipped, "binary"))["segment-weak"] == "review"


def test_gaps_and_dates_can_be_slices(frame):
    holdout = scored(frame, push=2 * (frame.index % 7 == 0)).assign(c=frame.c.mask(frame.index % 7 == 0))
    assert segments(holdout).headline.endswith("“c” is not recorded")
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame.index // 10, "D")
    holdout = scored(frame, push=2 * (frame.index > 3200)).assign(day=days)
    assert segments(holdout, columns="day").headline.endswith("November 2024 or later")


def test_a_named_slice_equals_a_calculation_by_hand_even_when_rows_are_sampled(frame):
    holdout = scored(frame)
    holdout.loc[::9, "y"] = np.nan
    named = {"old north": {"region": ["N", "E"], "age": {"min": 60}}}
    [found] = segments(holdout, design="weights", named=named, rows=1000).result["segments"]
    known = holdout.dropna()
    inside, errors = known.region.isin(["N", "E"]) & (known.age >= 60), (known.y - known.score).abs()
    assert (found["name"], found["kind"], found["rows"]) == ("old north", "ordinary", inside.sum())
    assert found["error"] == pytest.approx(np.average(errors[inside], weights=known.w[inside]))
    assert found["elsewhere"] == pytest.approx(np.average(errors[~inside], weights=known.w[~inside]))
    assert found["share"] == pytest.approx(known.w[inside].sum() / known.w.sum())


def test_no_slice_reveals_a_person(frame):
    few = frame.index < 300
    holdout = scored(frame, push=9 * few).assign(
        person=np.where(few, frame.index % 3, frame.index), region=frame.region.mask(few, "X")
    )
    check = segments(
        holdout, design="entities", named={"three": {"region": "X"}, "others": {"region": list("NESWC")}}
    )
    found = {segment["name"]: segment for segment in check.result["segments"]}
    assert found["three"]["error"] is found["others"]["elsewhere"] is None
    assert codes(check) == {}
    assert "“three”" in check.not_assessed[0]


def test_four_rows_or_no_columns_are_not_assessed(frame):
    assert "too few" in segments(scored(frame[:4])).reason
    assert "no column" in only(["segments"], {}, scored(frame))[0].reason


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"named": {"x": {"age": {"min": 200}}}}, "In no held-out row"),
        ({"named": {"x": {}}}, "no condition"),
        ({"columns": "y"}, "target"),
    ],
)
def test_bad_options_are_refused(frame, options, cause):
    with pytest.raises(InputError, match=cause):
        segments(scored(frame[:200]), **options)


def test_it_decides_only_when_configured_and_prints_labels_as_text():
    holdout = table(800, 2).pipe(lambda f: f.assign(y=f.y + 2 * (f.colour == "blue")))
    audited = run(
        {"features": {"colour": {"values": {"blue": "<b>"}}}, "audiences": ["manager"]}, holdout=holdout
    )
    assert codes(audited.results.checks["segments"])["segment-weak"] == "note"
    assert "colour is &lt;b&gt;" in section(audited, "segments")
    assert "All other cases" in section(audited, "segments", lay=True)


def test_a_third_of_the_rows_is_found_though_it_holds_most_of_the_weight(frame):
    heavy = frame.group == "q"
    holdout = scored(frame.assign(region=np.where(heavy, "N", "S"), w=1 + 9 * heavy), noise=1 + 2 * heavy)
    first = segments(holdout, design="weights").result["segments"][0]
    assert first["description"] == "“region” is N" and first["share"] > 0.75
