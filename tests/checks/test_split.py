import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.model_selection import train_test_split

import audit
from tests.checks.leak_sets import core_spec
from tests.helpers import codes, fitted, merged, run, table

INPUTS = ["a", "b", "noise", "colour"]


def audited(train, holdout, spec=None, inputs=INPUTS, **keys):
    """The split is judged on the tables alone, so a column of scores stands in for a model."""
    model = {"scores": "score", "inputs": inputs}
    spec = merged(core_spec(), {"model": model, "data": keys} | (spec or {}))
    scores = np.random.default_rng(0).random(len(holdout))
    return audit.run(spec, holdout=holdout.assign(score=scores), train=train, jobs=1)


def split(*arguments, **keys):
    return audited(*arguments, **keys).checks["split"]


def kinds(check):
    return {kind["kind"]: kind for kind in check.result["kinds"]}


@pytest.fixture
def train():
    return table(seed=1)


@pytest.fixture
def holdout():
    return table(300, seed=2)


def test_separate_draws_pass_and_untested_kinds_are_listed(train, holdout):
    check = split(train, holdout)
    assert codes(check) == {}
    tested = [name for name, kind in kinds(check).items() if kind["tested"]]
    assert tested == ["no_holdout", "duplicates", "unrepresentative"]
    assert all(key in " ".join(check.not_assessed) for key in ("data.entity", "data.time", "record.leakage"))


def test_without_a_training_table_nothing_is_verified(holdout):
    check = split(None, holdout)
    assert codes(check) == {"holdout-unverified": "review"}
    assert not any(kind["tested"] for kind in kinds(check).values())


def test_the_owners_statements_are_attested_and_never_tested(train, holdout):
    stated = {"preprocessing": "On <b>training</b> rows.", "feature_selection": "By hand."}
    result = audited(train, holdout, {"record": {"leakage": stated}, "audiences": ["developer"]})
    check = result.checks["split"]
    assert (kinds(check)["preprocessing"]["attested"], kinds(check)["preprocessing"]["tested"]) == (
        stated["preprocessing"],
        False,
    )
    assert "record.leakage" not in " ".join(check.not_assessed)
    assert "On &lt;b&gt;training" in result.html()


@pytest.mark.parametrize(
    ("copies", "expected"), [(30, {"duplicate-rows": "review"}), (500, {"holdout-in-training": "fail"})]
)
def test_copies_are_counted_as_a_merge_counts_them(train, holdout, copies, expected):
    train.loc[::7, "b"] = np.nan
    holdout.loc[::7, "b"] = np.nan
    holdout = pd.concat([holdout, train[:copies]], ignore_index=True)
    holdout["w"] = np.random.default_rng(0).uniform(1, 3, len(holdout))
    check = split(train.assign(w=2.0), holdout, weight="w")
    both = holdout.merge(train, how="left", indicator=True)["_merge"] == "both"
    assert codes(check) == expected
    assert check.result["duplicates"]["rows"] == both.sum() == copies
    assert check.result["duplicates"]["share"] == pytest.approx(np.average(both, weights=holdout.w))


def test_the_same_table_twice_fails_however_coarse_it_is():
    frame = pd.DataFrame({"a": [0, 1, 2, 3], "y": [0.0, 3, 6, 9]})
    assert codes(split(frame, frame[::-1], inputs=["a"])) == {"holdout-in-training": "fail"}


def test_a_fresh_row_number_neither_hides_copies_nor_counts_as_a_shift(train, holdout):
    holdout = pd.concat([holdout, train[:30]], ignore_index=True)
    check = split(train.assign(row=range(600)), holdout.assign(row=range(600, 930)), inputs=[*INPUTS, "row"])
    assert codes(check) == {"duplicate-rows": "review"}


@pytest.mark.parametrize("inputs", [INPUTS, None])
def test_the_same_id_with_the_same_values_fails(train, holdout, inputs):
    train, holdout = train.assign(id=range(600)), holdout.assign(id=range(600, 900))
    assert codes(split(train, pd.concat([holdout, train[:9]]), inputs=inputs, id="id")) == {
        "holdout-in-training": "fail"
    }
    assert codes(split(train, pd.concat([holdout, train[:1]]), inputs=inputs, id="id")) == {
        "duplicate-rows": "review"
    }


def test_files_that_both_count_from_one_get_a_note(train, holdout):
    check = split(train.assign(id=range(600)), holdout.assign(id=range(300)), id="id")
    assert codes(check) == {"ids-reused": "note"}


def test_an_entity_on_both_sides_is_a_note_only_in_a_split_by_time(train, holdout):
    days = pd.date_range("2024-01-01", periods=900, tz="Asia/Tokyo")
    train = train.assign(who=[f"p{i % 100}" for i in range(600)], day=days[:600])
    holdout = holdout.assign(who=[f"p{70 + i % 60}" if i % 9 else None for i in range(300)], day=days[600:])
    check = split(train, holdout, entity="who")
    assert codes(check) == {"entity-overlap": "review"}
    assert check.result["entities"]["rows"] == holdout.who.isin(train.who).sum()
    assert codes(split(train, holdout, entity="who", time="day")) == {"entity-overlap": "note"}
    assert codes(split(train, holdout.assign(who=holdout.who + "x"), entity="who")) == {}


def test_rows_before_the_last_training_row_break_time_order(train, holdout):
    rng = np.random.default_rng(0)
    train, holdout = train.assign(t=rng.integers(50, size=600)), holdout.assign(t=rng.integers(80, size=300))
    check = split(train, holdout, time="t")
    assert codes(check) == {"time-order": "review"}
    assert check.result["time"]["rows"] == (holdout.t < train.t.max()).sum()


def test_a_shifted_column_is_named_with_its_distance(train, holdout):
    holdout["b"] += 0.6
    check = split(train, holdout)
    assert codes(check) == {"holdout-unlike-training": "review"}
    assert check.findings[0].features == ["b"]
    assert check.result["shifts"][0]["distance"] == pytest.approx(
        stats.ks_2samp(train.b, holdout.b).statistic
    )
    later = split(train.assign(t=0), holdout.assign(t=1), time="t")
    assert codes(later) == {"holdout-unlike-training": "note"}


def test_a_resampled_rare_class_differs_although_its_gap_is_small():
    train, holdout = table(3000, seed=1), table(3000, seed=2)
    check = split(train.assign(y=np.arange(3000) % 12 == 0), holdout.assign(y=np.arange(3000) % 50 == 0))
    assert check.result["differing"] == ["y"]
    assert check.result["classes"] == pytest.approx({"level": 1, "train": 1 / 12, "holdout": 1 / 50})


def test_large_tables_are_sampled_for_shifts_and_searched_whole_for_copies(train, holdout):
    check = split(train, pd.concat([holdout, train[:20]]), {"checks": {"split": {"rows": 100}}})
    assert (check.result["compared_rows"], check.result["duplicates"]["rows"]) == (100, 20)
    assert "a sample of 100 and 100 rows" in check.reference.text


def test_rows_without_an_outcome_are_not_compared(train, holdout):
    pending = table(300, seed=3).assign(y=np.nan, a=9.0)
    assert codes(split(train, pd.concat([holdout, pending]))) == {}


def test_random_splits_seldom_raise_an_alarm_even_where_rows_repeat_by_nature():
    alarms = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        rows, width, fineness = rng.choice([80, 400, 2000]), rng.integers(2, 9), rng.choice([0.5, 1, 3, 1000])
        values = rng.normal(size=(rows, width)) + rng.choice([0, 0.5, 1.5]) * rng.normal(size=(rows, 1))
        frame = pd.DataFrame((values * fineness).round()).add_prefix("x")
        frame["y"] = values.sum(axis=1) + rng.normal(size=rows) > 0
        check = split(*train_test_split(frame, random_state=seed), inputs=list(frame)[:-1])
        alarms += check.status != "pass"
    assert alarms <= 2


@pytest.mark.public_data
def test_the_duplicates_of_the_red_wines_are_found(public_data):
    wines = pd.read_csv(public_data / "winequality-red.csv", sep=None, engine="python")
    wines = wines.rename(columns={"quality": "y"}).astype(float)
    train, holdout = train_test_split(wines, random_state=0)
    check = audit.run(core_spec(), model=fitted(train), holdout=holdout, train=train).checks["split"]
    assert codes(check) == {"duplicate-rows": "review"}
    assert check.result["duplicates"]["rows"] == len(holdout.merge(train.drop_duplicates()))
    assert (
        codes(split(*train_test_split(wines.drop_duplicates(), random_state=0), inputs=list(wines)[:-1]))
        == {}
    )


def test_a_copy_is_found_under_a_new_date():
    rows = table(seed=1)
    spec = {"data": {"time": "exported"}, "audiences": ["manager"]}
    audit = run(spec, model=fitted(rows), train=rows.assign(exported=1), holdout=rows.assign(exported=2))
    assert codes(audit.checks["split"])["holdout-in-training"] == "fail"
