"""Small trees are swept and others walked, with the same answers."""

import numpy as np
import pandas as pd
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeRegressor

from audit.models import as_model
from audit.models.links import Link
from audit.models.probes import probe
from audit.models.trees import read_trees
from audit.models.trees.ensemble import Ensemble, Nodes
from audit.models.trees.kernels import sweeps

ROWS = 400


@settings(max_examples=12)
@given(
    seed=st.integers(0, 10**6),
    rows=st.sampled_from([1, 127, 128, 129, 300]),
    replacements=st.sampled_from([1, 10, 32, 40]),
    forest=st.booleans(),
)
def test_sweeps_and_walks_agree_across_strips(seed, rows, replacements, forest):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(ROWS, 6)).round(1)).add_prefix("x")
    table = table.mask(random.random(table.shape) < 0.1)
    native = (
        RandomForestClassifier(3, max_depth=7, random_state=0)
        if forest
        else xgboost.XGBClassifier(n_estimators=3, n_jobs=1)
    )
    model = as_model(native.fit(table, random.integers(3, size=ROWS)), sample=table)
    swept = probe(model, table, work=np.inf)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sweeps, "MOST_SPLITS", 0)
        walked = probe(model, table, work=np.inf)
    assert (swept._small is None, walked._small is None) == (False, True)

    at, donors = random.integers(ROWS, size=rows), random.integers(ROWS, size=(replacements, rows))
    sets, counts = [[0], [1], [0, 2, 5], [4]], random.integers(1, replacements + 1, size=4)
    for picks in (donors, np.broadcast_to(donors[:, :1], donors.shape)):
        answers = [bound.replace(at, picks, sets, counts) for bound in (swept, walked)]
        for ours, theirs, count in zip(*answers, counts, strict=True):
            np.testing.assert_allclose(ours[:count], theirs[:count], atol=1e-12)
    turns = random.integers(5, size=(rows, 6))
    np.testing.assert_allclose(*(one.chain(at, donors[0], turns, 5) for one in (swept, walked)), atol=1e-12)


@pytest.mark.parametrize("leaves", [256, 257])
def test_a_leaf_must_fit_in_a_byte(leaves, monkeypatch):
    monkeypatch.setattr(sweeps, "MOST_SPLITS", 1000)
    table = pd.DataFrame({"x": np.arange(float(leaves))})
    native = DecisionTreeRegressor().fit(table, table.x)
    assert (sweeps.small(read_trees(native).arrays) is not None) == (leaves == 256)
    bound, rows = probe(as_model(native, sample=table), table, work=np.inf), np.arange(leaves)
    assert bound.path.name == "trees"
    assert bound.replace(rows, rows[None, ::-1], [[0]]).ravel().tolist() == rows[::-1].tolist()


@pytest.mark.parametrize(
    ("left", "right", "swept"),
    [
        pytest.param([1, 3, -1, -1, -1], [2, 4, -1, -1, -1], True, id="in order"),
        pytest.param([2, 3, 1, -1, -1, -1, -1], [6, 4, 5, -1, -1, -1, -1], False, id="a child first"),
        pytest.param([1, -1, -1, 4, -1, -1], [2, -1, -1, 5, -1, -1], False, id="a split with no parent"),
    ],
)
def test_trees_in_an_odd_order_are_walked(left, right, swept):
    zeros = np.zeros(len(left), int)
    nodes = Nodes([len(left)], np.array(left), np.array(right), zeros, zeros * 1.0, zeros > 0, zeros[:, None])
    assert (sweeps.small(Ensemble(nodes, np.zeros(1), Link(), None).arrays) is not None) == swept


@pytest.mark.parametrize("width", [1, 300, 10**6])
def test_pieces_hold_each_row_once(width):
    table = pd.DataFrame({"x": np.arange(20.0)})
    bound = probe(as_model(DecisionTreeRegressor().fit(table, table.x), sample=table), table, work=np.inf)
    assert [row for span in bound.pieces(700, width, 1 << 18) for row in range(700)[span]] == [*range(700)]
