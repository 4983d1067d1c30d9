import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.stats.bins import Bins
from audit.stats.realism import Realism


def twins(others, rows=1500, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, others + 1))).add_prefix("x")
    return frame.assign(twin=frame.x0 + 0.1 * rng.normal(size=rows))


def shuffled(frame, *columns):
    order = np.random.default_rng(1).permutation(len(frame))
    return frame.assign(**{name: frame[name].array.take(order) for name in columns})


@pytest.mark.parametrize("others", [1, 30, 200])
def test_a_twin_is_seen_however_many_columns_surround_it(others):
    real = twins(others)
    unlike = Realism(real).unlike
    assert unlike(twins(others, seed=5)).mean() == pytest.approx(0.05, abs=0.03)
    assert unlike(shuffled(real, "x1")).mean() == pytest.approx(0.05, abs=0.02)
    assert unlike(shuffled(real, "x0", "twin")).mean() == pytest.approx(0.05, abs=0.02)
    # By hand: rows whose twins are further apart than those of 95% of the real rows.
    broken = shuffled(real, "twin")
    expected = ((broken.x0 - broken.twin).abs() > (real.x0 - real.twin).abs().quantile(0.95)).mean()
    assert unlike(broken).mean() == pytest.approx(expected, abs=0.08)


def test_independent_columns_stay_near_five_percent():
    real = twins(10).drop(columns="twin")
    assert Realism(real).unlike(shuffled(real, "x3")).mean() == pytest.approx(0.05, abs=0.02)


TIES = {
    "text": lambda x, other: pd.Series(np.floor(3 * x).astype(str)),
    "category": lambda x, other: pd.Categorical(np.floor(3 * x)),
    "flag": lambda x, other: x > 0,
    "date": lambda x, other: pd.Timestamp("2020-01-01", tz="UTC") + pd.to_timedelta(100 * x, "D"),
    "gap": lambda x, other: np.where(x > 0, np.nan, 1.0),
    "square": lambda x, other: x**2,
    "total": lambda x, other: x + other,
}


@pytest.mark.parametrize("kind", TIES)
def test_a_tie_of_any_type_or_shape_is_seen(kind):
    real = twins(3).drop(columns="twin")
    real["tied"] = TIES[kind](real.x0.to_numpy(), real.x1.to_numpy())
    judge = Realism(real)
    assert judge.unlike(shuffled(real, "tied")).mean() > 0.45
    assert judge.unlike(shuffled(real, "x3")).mean() < 0.08


def test_unseen_levels_gaps_and_far_values_are_unlike():
    real = pd.DataFrame({"x": np.linspace(0, 1, 200), "kind": ["a", "b"] * 100})
    rows = pd.DataFrame({"x": [0.5, 9, np.nan, 0.5], "kind": ["a", "a", "a", "new"]})
    assert Realism(real).unlike(rows).tolist() == [False, True, True, True]


def test_the_bar_follows_the_weights():
    real = twins(2)
    weights = np.where(real.x1.abs() > 1, 10.0, 1.0)
    assert np.average(Realism(real, weights).unlike(real), weights=weights) == pytest.approx(0.05, abs=0.01)


def test_a_change_is_not_blamed_for_what_was_odd_before():
    judge = Realism(twins(2))
    odd = judge.encode(pd.DataFrame({"x0": [-1.5], "x1": 0.0, "x2": 0.0, "twin": 1.5}))
    assert judge.unlike_encoded(odd, about=[0]) and not judge.unlike_encoded(odd, about=[1])


def test_with_four_rows_any_new_mix_counts():
    real = pd.DataFrame({"x1": range(4), "x2": range(4)})
    judge = Realism(real)
    assert judge.usual is None
    assert judge.unlike(real.assign(x1=[3, 2, 1, 0])).all() and not judge.unlike(real).any()


@given(
    st.lists(
        st.tuples(st.sampled_from([0, 1, 2.5, 1e9, np.nan]), st.sampled_from(["a", "b", None])), min_size=1
    )
)
def test_at_most_five_percent_of_any_real_table_count_alone_or_together(cells):
    real = pd.DataFrame(cells, columns=["x", "kind"], dtype=object).astype({"x": float})
    judge = Realism(real)
    together = judge.unlike(real)
    assert together.mean() <= 0.05
    assert together[-1] == judge.unlike(real.tail(1))[0]


@given(st.lists(st.integers(-50, 50), min_size=1, max_size=300))
def test_bins_keep_the_order_and_none_is_empty(values):
    column = pd.Series(sorted(values))
    bins = Bins.of(column, 8)
    codes = bins.codes(column)
    assert (np.diff(codes) >= 0).all() and set(codes) == set(range(bins.ordered))
