import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency, ks_2samp
from sklearn.metrics import mean_absolute_error
from sklearn.tree import DecisionTreeClassifier

from audit.errors import InputError
from tests.checks.scan_sets import only, people, scored, section, spec_for
from tests.helpers import codes, fitted, run, table


@pytest.fixture(scope="module")
def pair():
    rng = np.random.default_rng(0)
    return people(rng, 1500), people(rng, 1500)


def drift(holdout, current, task="regression", design="plain"):
    return only(["drift"], spec_for(task, design), holdout, current=current)[0]


def audited(current):
    return run({"checks": {"drift": {}}, "audiences": ["manager"]}, current=current)


@pytest.mark.public_data
def test_the_bank_file_drifts_in_its_own_order_and_not_at_random(public_data):
    bank = pd.read_csv(public_data / "bank-additional-full.csv.gz", sep=";").drop(columns="duration")

    def split(frame):
        early, late = frame[:30_000].sample(frac=1, random_state=0), frame[30_000:]
        model = fitted(early[:10_000], DecisionTreeClassifier(max_depth=4, random_state=0))
        return only(["drift"], {}, early[24_000:], model=model, current=late)[0]

    ordered = split(bank)
    assert codes(ordered)["drift-inputs"] == codes(ordered)["drift-predictions"] == "review"
    assert ordered.result["columns"][0]["distance"] > 0.9
    assert codes(split(bank.sample(frac=1, random_state=1))) == {}


def test_a_shift_is_weighed_by_reliance():
    current = table(seed=3).drop(columns="y")
    idle = audited(current.assign(noise=current.noise + 2)).results.checks["drift"]
    assert codes(idle) == {"drift-inputs": "note"}
    assert "How well it does on the current data" in idle.not_assessed[0]
    both = audited(current.assign(noise=current.noise + 2, a=current.a + 1))
    check = both.results.checks["drift"]
    assert codes(check) == {"drift-inputs": "review", "drift-predictions": "review"}
    assert check.findings[0].features == ["a", "noise"]
    assert sum(column["reliance"] for column in check.result["columns"]) == pytest.approx(1)
    assert "Shifted" in section(both, "drift")
    assert "would have to change" in section(both, "drift", lay=True)


def test_effect_sizes_equal_a_calculation_by_hand(pair):
    old, new = (
        scored(pair[0]),
        scored(
            pair[1].assign(
                a=pair[1].a + 0.5, region=pair[1].region.replace("N", "S").mask(pair[1].index < 50, "N")
            )
        ),
    )
    result = drift(old, new).result
    columns = {column["name"]: column for column in result["columns"]}
    assert columns["a"]["distance"] == pytest.approx(ks_2samp(old.a, new.a).statistic)
    assert result["prediction"]["distance"] == pytest.approx(ks_2samp(old.score, new.score).statistic)
    before, after = (frame.region.value_counts(normalize=True) for frame in (old, new))
    assert columns["region"]["distance"] == pytest.approx((after - before).abs().sum() / 2)
    assert columns["region"]["psi"] == pytest.approx(((after - before) * np.log(after / before)).sum())
    what = columns["region"]["move"]["what"]
    assert columns["region"]["move"] == pytest.approx(
        {"what": what, "before": before[what], "after": after[what]}
    )
    cut = float(columns["a"]["move"]["what"].removesuffix(" or more").replace("−", "-"))
    assert columns["a"]["move"]["after"] == pytest.approx((new.a >= cut).mean())


def test_worse_performance_is_found_although_the_inputs_look_the_same(pair):
    new = scored(pair[1], noise=1.4)
    new.loc[::4, "y"] = np.nan
    check, known = drift(scored(pair[0]), new, design="weights"), new.dropna()
    assert codes(check) == {"drift-performance": "review"}
    assert check.result["performance"][0]["after"] == pytest.approx(
        mean_absolute_error(known.y, known.score, sample_weight=known.w)
    )
    assert "drift-performance" not in codes(
        drift(scored(pair[0], "binary"), scored(pair[1], "binary", noise=0.3), "binary")
    )


def test_new_gaps_are_drift(pair):
    check = drift(scored(pair[0]), scored(pair[1]).assign(c=pair[1].c.mask(pair[1].index % 3 == 0)))
    assert "“c” is not recorded for 33% of current cases, against 0%" in check.findings[0].message


def test_later_dates_are_drift_in_any_time_zone(pair):
    days = pd.Timestamp("2024-01-01", tz="UTC") + pd.to_timedelta(pair[0].index // 5, "D")
    check = drift(scored(pair[0]).assign(c=days), scored(pair[1]).assign(c=days + pd.Timedelta(days=150)))
    assert check.result["columns"][0]["distance"] == pytest.approx(0.5)


def test_a_current_table_may_lack_scores_weights_and_entities(pair):
    old = scored(pair[0]).assign(w=np.exp(pair[0].a))
    check = drift(old, pair[1].drop(columns="w"), design="weights")
    assert (codes(check), check.result["prediction"]) == ({}, None)
    assert "neither table is weighted" in check.reference.text
    repeated = drift(
        old.assign(person=old.index // 10), pair[1][:600].drop(columns="person"), design="entities"
    )
    assert repeated.result["independent_rows"] == pytest.approx(60)


def test_a_shift_among_the_other_classes_is_seen():
    spec = {"model": {"scores": {name: name for name in "klm"}}}
    holdout = pd.DataFrame({"y": list("klm") * 100, "k": 0.5, "l": 0.3, "m": 0.2})
    [check] = only(["drift"], spec, holdout, current=holdout.assign(k=0.3, l=0.5))
    assert "Its first choice is l for 100%" in check.findings[0].message


def test_too_little_data_is_not_a_pass(pair):
    old, new = map(scored, pair)
    assert "too few rows" in drift(old, new[:4]).reason
    assert codes(drift(old, new.assign(person=new.index % 5), design="entities")) == {
        "drift-unclear": "review"
    }
    assert "data.current" in only(["drift"], {}, old)[0].remedy


def test_scores_on_another_scale_are_refused(pair):
    old = scored(pair[0], "binary")
    with pytest.raises(InputError, match="same scale"):
        drift(old, old.assign(score=100 * old.score), "binary")


@pytest.mark.parametrize(("now", "shifted"), [(0.044, True), (0.025, False), (0.004, True)])
def test_a_rare_outcome_has_shifted_once_it_is_twice_as_common(now, shifted):
    def rows(seed, rate):
        frame = scored(people(np.random.default_rng(seed), 5000), "binary")
        return frame.assign(y=(np.arange(5000) < 5000 * rate - 0.5) * 1)

    check = drift(rows(0, 0.017), rows(1, now), "binary")
    outcome = check.result["outcome"]
    assert (
        outcome["drifted"]
        == shifted
        == any(f.code == "drift-outcomes" and f.prominent for f in check.findings)
    )
    if shifted:
        assert (outcome["move"]["before"], outcome["move"]["after"]) == pytest.approx((0.017, now))
        assert outcome["p_value"] == pytest.approx(
            chi2_contingency([[85, 4915], [5000 * now, 5000 * (1 - now)]], correction=False).pvalue
        )
