import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from audit.stats.holm import holm
from audit.stats.repeats import repeats
from audit.stats.shift import Sample, compare_columns

columns = st.lists(st.integers(-3, 3), min_size=1, max_size=30)
cells = st.tuples(
    st.sampled_from([0.0, -0.0, 1.0, np.nan]),
    st.sampled_from(["a", "b", None]),
    st.integers(0, 1),
    st.integers(0, 1),
)


def shift(first, second, weights=None):
    return compare_columns(Sample(pd.DataFrame({"x": first}), weights), Sample(pd.DataFrame({"x": second})))[
        0
    ]


@given(st.lists(st.floats(0, 1), min_size=1, max_size=8))
def test_holm_agrees_with_statsmodels(p_values):
    assert holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])


@given(columns, columns)
def test_numbers_get_the_kolmogorov_smirnov_distance_and_weights_count_as_repeats(first, second):
    weights = 1 + np.arange(len(first)) % 3
    by_hand = stats.ks_2samp(np.repeat(first, weights), second).statistic
    assert shift(first, second, weights.astype(float)).distance == pytest.approx(by_hand, abs=1e-9)


def test_levels_get_the_chi_squared_test():
    found = shift(list("a" * 50 + "b" * 30 + "c" * 20), list("a" * 60 + "b" * 80 + "c" * 60))
    assert found.distance == pytest.approx(0.2)
    assert found.p_value == pytest.approx(stats.chi2_contingency([[50, 30, 20], [60, 80, 60]]).pvalue)


def test_gaps_count_as_a_value():
    assert shift([1.0, 1, 1, 1], [1.0, np.nan, np.nan, np.nan]).distance == pytest.approx(0.75)


@given(st.lists(cells, min_size=1, max_size=25), st.lists(cells, min_size=1, max_size=25))
def test_repeats_are_the_rows_that_python_finds_equal(first, second):
    def plain(row):
        return tuple(None if cell != cell else cell for cell in row)

    tables = (pd.DataFrame(rows, columns=list("abcd")).astype({"b": "str"}) for rows in (first, second))
    assert repeats(*tables, seed=0).found.tolist() == [plain(row) in map(plain, first) for row in second]
