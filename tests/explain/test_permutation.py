from itertools import permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import inspection, metrics
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.svm import LinearSVC

from audit.errors import InputError
from audit.explain import permutation, permutation_importance
from audit.models.probes import choice
from audit.parallel import workers
from benchmarks.permutation import scikit_orders
from tests.explain.oracles import TWINS, f, g

TARGETS = [0, 3, 6, 9]
GROUPS = {"x1": ["x1"], "x2": ["x2"], "both": ["x1", "x2"]}


def sample(seed, rows=120):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(random.normal(size=(rows, 3)).round(1), columns=["a", "b", "c"])
    return frame, (frame.a * 2 + frame.b * frame.a + random.normal(size=rows)).to_numpy()


@pytest.mark.parametrize(
    ("model", "reversed_once", "over_all_orders"),
    [(f, [20, 5, 45], [10, 2.5, 22.5]), (g, [0, 45, 45], [0, 22.5, 22.5])],
)
def test_worked_values(model, reversed_once, over_all_orders):
    once = permutation_importance(model, TWINS, TARGETS, GROUPS, orders=[[3, 2, 1, 0]])
    every = permutation_importance(model, TWINS, TARGETS, GROUPS, orders=list(permutations(range(4))))
    assert once.mean.tolist() == pytest.approx(reversed_once)
    assert every.mean.tolist() == pytest.approx(over_all_orders)
    assert every.used.tolist() == [value > 0 for value in over_all_orders]
    assert (every.repeats, every.base_loss, every.loss) == (24, 0, "squared_error")
    assert every.ratio.isna().all()


def test_a_change_of_unit_leaves_importance_alone():
    small_unit = TWINS.assign(x1=TWINS.x1 * 100)
    found = permutation_importance(
        lambda rows: 0.02 * rows.x1 + rows.x2, small_unit, TARGETS, orders=[[3, 2, 1, 0]]
    )
    assert found.mean.tolist() == pytest.approx([20, 5])


@settings(max_examples=12)
@given(
    seed=st.integers(0, 10**6),
    case=st.sampled_from(
        [
            (RandomForestRegressor(3, random_state=0), 0, None, "neg_mean_squared_error"),
            (LinearRegression(), 0, "absolute_error", "neg_mean_absolute_error"),
            (RandomForestClassifier(3, random_state=0), 12, None, "neg_log_loss"),
            (LogisticRegression(), 2, "brier", "neg_brier_score"),
            (LogisticRegression(), 3, "brier", "neg_brier_score"),
            (LinearSVC(), 3, None, "accuracy"),
        ]
    ),
)
def test_equals_scikit_learn_given_its_orders(seed, case):
    estimator, classes, loss, scoring = case
    frame, y = sample(seed)
    y = (y.argsort().argsort() * classes // len(y)) if classes else y
    y = y.astype(str) if classes > 2 else y  # as text, "10" sorts before "2"
    model, weights = estimator.fit(frame, y), np.random.default_rng(seed).random(len(y))
    theirs = inspection.permutation_importance(
        model, frame, y, scoring=scoring, n_repeats=2, random_state=0, sample_weight=weights
    )
    ours = permutation_importance(
        model, frame, y, loss=loss, orders=scikit_orders(len(y), 2), weights=weights
    )
    np.testing.assert_allclose(ours.mean, theirs.importances_mean, atol=1e-9)
    np.testing.assert_allclose(ours.std, theirs.importances_std, atol=1e-9)
    np.testing.assert_allclose(ours.ratio * ours.base_loss, ours.mean)


def test_a_loss_function_may_give_one_number_or_one_for_each_row():
    frame, y = sample(0, rows=600)
    model = LinearRegression().fit(frame, y)
    named, by_row, by_table = (
        permutation_importance(model, frame, y, loss=loss, weights=1 + frame.c.abs())
        for loss in ("absolute_error", lambda y, found: np.abs(y - found), metrics.mean_absolute_error)
    )
    np.testing.assert_allclose(by_row.high, named.high)
    np.testing.assert_allclose(by_table.mean, named.mean)
    assert by_table.loss == "mean_absolute_error"
    assert 0.5 < (by_table.high - by_table.low)["a"] / (named.high - named.low)["a"] < 2


def test_whole_weights_agree_with_repeated_rows():
    frame, y = sample(1, rows=30)
    weights = np.where(frame.a > 0.5, 6, np.arange(30) % 2)
    model = LinearRegression().fit(frame, y)
    weighted = permutation_importance(model, frame, y, repeats=3000, weights=weights)
    repeated = permutation_importance(
        model, frame.loc[frame.index.repeat(weights)], y.repeat(weights), repeats=1000
    )
    assert weighted.mean["a"] == pytest.approx(repeated.mean["a"], rel=0.02)
    assert weighted.base_loss == pytest.approx(repeated.base_loss)
    assert weights[weighted.orders].min() > 0


@pytest.mark.parametrize("design", ["plain", "one repeat", "weights", "clusters"])
def test_the_interval_covers_the_true_increase(design):
    """For y = a + e predicted by a, shuffling adds twice the variance of a."""
    random, covered = np.random.default_rng(0), []
    for seed in range(250):
        a, noise = random.normal(size=(2, 400))
        clusters = np.arange(400) // (4 if design == "clusters" else 1)
        weights = random.lognormal(sigma=0.7, size=400) if design == "weights" else None
        frame, repeats = pd.DataFrame({"a": a[clusters]}), 1 if design == "one repeat" else 10
        found = permutation_importance(
            lambda rows: rows.a,
            frame,
            frame.a + noise,
            repeats=repeats,
            seed=seed,
            weights=weights,
            clusters=clusters,
        )
        covered.append(found.low["a"] <= 2 <= found.high["a"])
    assert 0.85 <= np.mean(covered) <= 0.97


def test_use_is_seen_on_predictions_of_any_size():
    frame, y = sample(2)
    found = permutation_importance(lambda rows: 2e10 + rows.a, frame, y + 2e10)
    assert found.used.tolist() == [True, False, False]
    assert (found.low["b"], found.mean["b"], found.high["b"]) == (0, 0, 0)


def test_paths_pieces_and_workers_change_nothing(monkeypatch):
    frame, y = sample(3, rows=900)
    model, before = RandomForestRegressor(3, random_state=0).fit(frame, y), frame.copy()
    shuffled = frame.assign(extra=1).iloc[:, ::-1]
    general = permutation_importance(model, frame, y)
    monkeypatch.setattr(choice, "WORTH_KERNELS", 0)
    monkeypatch.setattr(permutation, "PIECE_CELLS", 1000)
    monkeypatch.setattr(permutation, "HELD_CELLS", 2000)
    with workers(1):
        alone = permutation_importance(model, shuffled, y)
    with workers(3):
        together = permutation_importance(model, shuffled, y)
    assert (general.path.name, alone.path.name) == ("general", "trees")
    assert alone.high.equals(together.high)
    np.testing.assert_allclose([alone.mean, alone.high], [general.mean, general.high])
    assert frame.equals(before)


def test_an_array_equals_a_frame():
    frame, y = sample(4)
    named, plain = LinearRegression().fit(frame, y), LinearRegression().fit(frame.to_numpy(), y)
    wanted = permutation_importance(named, frame, y).mean
    for model, table in (
        (named, frame.to_numpy()),
        (plain, frame.to_numpy()),
        (plain, pd.DataFrame(frame.to_numpy())),
    ):
        np.testing.assert_allclose(permutation_importance(model, table, y).mean, wanted)


@pytest.mark.parametrize(
    ("place", "options"),
    [
        ("y", {"y": [0, 3]}),
        ("y", {"y": [0, 3, 6, np.nan]}),
        ("y", {"y": list("abcd")}),
        ("groups['both']", {"groups": {"both": ["x1", "x3"]}}),
        ("loss", {"loss": "brier"}),
        ("orders", {"orders": [[0, 1, 2, 4]]}),
        ("orders", {"orders": [[0, 1, 2, 3], [0]]}),
        ("repeats", {"repeats": 0}),
        ("weights", {"weights": [1, 1, 1, -1]}),
        ("level", {"level": 90}),
        ("X", {"X": TWINS[:0]}),
    ],
)
def test_bad_input_names_its_place(place, options):
    with pytest.raises(InputError) as error:
        permutation_importance(f, **{"X": TWINS, "y": TARGETS} | options)
    assert error.value.place == place
