import numpy as np
import pandas as pd
import pytest
from sklearn import inspection
from sklearn.ensemble import HistGradientBoostingClassifier

from audit.errors import InputError
from audit.explain import partial_dependence
from audit.models.probes import choice
from tests.explain.oracles import TWINS, f, g


def test_worked_values():
    of_f, of_g = partial_dependence(f, TWINS, "x1", [0, 0.5, 7]), partial_dependence(g, TWINS, "x1")
    np.testing.assert_allclose(of_f.average, 2 * np.array([0, 0.5, 7]) + 1.5)
    np.testing.assert_allclose(of_f.individual, 2 * of_f.grid + np.arange(4)[:, None])
    np.testing.assert_allclose(of_g.average, 4.5)
    assert of_g.individual[:, 0].tolist() == [0, 3, 6, 9]


def test_opposite_curves_average_to_nothing_unless_weighted():
    rows = pd.DataFrame({"x1": [0, 0], "x2": [-1, 1]})
    even, weighted = (
        partial_dependence(lambda rows: rows.x1 * rows.x2, rows, "x1", [1, 2], weights=weights)
        for weights in (None, [1, 3])
    )
    assert even.individual.tolist() == [[-1, -2], [1, 2]]
    assert (even.average.tolist(), weighted.average.tolist()) == ([0, 0], [0.5, 1])


@pytest.mark.parametrize("path", ["general", "trees"])
def test_equals_scikit_learn(path, monkeypatch):
    monkeypatch.setattr(choice, "WORTH_KERNELS", 0 if path == "trees" else np.inf)
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a": random.normal(size=500), "b": random.integers(3, size=500) / 2})
    y = np.digitize(table.a + table.b + random.normal(size=500), [0, 1])
    model = HistGradientBoostingClassifier(max_iter=4).fit(table, y)
    curves = partial_dependence(model, table, ["b", "a"], target=1, points=40)
    assert [len(curve.grid) for curve in curves.values()] == [3, 40]
    for name, curve in curves.items():
        theirs = inspection.partial_dependence(
            model, table, [name], custom_values={name: curve.grid}, kind="both"
        )
        assert curve.path.name == path
        np.testing.assert_allclose(curve.individual, theirs.individual[1])
        np.testing.assert_allclose(curve.average, theirs.average[1])


COLUMNS = {
    "boolean": pd.Series([True, False] * 50),
    "boolean with gaps": pd.Series([True, False, None, True] * 25),
    "integer": pd.Series(np.arange(100) ** 2),
    "integer with gaps": pd.Series([*range(99), None], dtype="Int64"),
    "float32": pd.Series(np.arange(100) / 7, dtype="float32"),
    "mostly zero": pd.Series([0.0] * 85 + list(range(1, 16))),
    "only gaps": pd.Series([np.nan] * 100),
    "dates": pd.Series([*pd.date_range("2020-01-01", periods=99), pd.NaT]),
    "text": pd.Series([f"level {row % 20}" for row in range(99)] + [None]),
    "categorical": pd.Series(pd.Categorical(["b", "a", None, "b"] * 25, ["b", "unused", "a"])),
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_default_grid_holds_valid_values_and_the_gap_last(name):
    column, seen = COLUMNS[name], set()

    def model(rows):
        seen.add(rows.x.dtype)
        return rows.x.isna().to_numpy(float)

    curve = partial_dependence(model, column.to_frame("x"), "x", points=8)
    grid, gaps = pd.Series(curve.grid), int(column.isna().any())
    assert grid.dropna().isin(column).all()
    assert grid.is_unique
    assert min(column.nunique(), 4) <= len(grid) - gaps <= 8
    assert curve.average.tolist() == pytest.approx([0] * (len(grid) - gaps) + [1] * gaps)
    assert seen == {column.dtype}


@pytest.mark.parametrize(
    ("name", "grid"),
    [("integer", [0.5, np.nan]), ("boolean", [True]), ("categorical", ["unused", "a"]), ("text", ["new"])],
)
def test_a_given_grid_reaches_the_model_as_it_is(name, grid):
    def model(rows):
        return np.array([pd.Index(grid).get_indexer([value])[0] for value in rows.x], dtype=float)

    curve = partial_dependence(model, COLUMNS[name][:3].to_frame("x"), "x", grid)
    assert curve.average.tolist() == pytest.approx(range(len(grid)))


@pytest.mark.parametrize(
    ("place", "feature", "grid"),
    [
        ("feature", "x3", None),
        ("grid", ["x1", "x2"], [1]),
        ("grid['x1']", "x1", []),
        ("grid['x1']", "x1", ["a"]),
    ],
)
def test_bad_input_names_its_place(place, feature, grid):
    with pytest.raises(InputError) as error:
        partial_dependence(f, TWINS, feature, grid)
    assert error.value.place == place
