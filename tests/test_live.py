"""What people hand to `audit.run`."""

import functools
import threading
import warnings

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.ensemble import RandomForestRegressor

import audit
from audit.models import as_model
from audit.plan import make_plan
from audit.subject import load_subject
from tests.helpers import fitted, merged, table


def loaded(spec=None, **live):
    return load_subject(make_plan(merged({"data": {"target": "y"}}, spec or {}), live=live), live, False)


@pytest.mark.parametrize(
    ("task", "names", "keys"),
    [
        ("binary", {"no": "no", "yes": "yes"}, {}),
        ("binary", {"no": 1, "yes": 2}, {}),
        ("binary", {"no": 0, "yes": 1}, {"classes": [1, 0]}),
        ("multiclass", {"low": "low", "mid": "mid", "high": "high"}, {}),
        ("multiclass", {"low": 1.0, "mid": 2.0, "high": 10.0}, {"task": "classification"}),
    ],
)
def test_a_function_may_give_labels(task, names, keys):
    frame = table(100, task=task).assign(y=lambda f: f.y.map(names))
    pipeline = fitted(frame.astype({"y": str}))
    spelled = {str(name): name for name in names.values()}

    def function(rows):
        return [spelled[label] for label in pipeline.predict(rows)]

    subject = loaded({"model": keys}, model=function, holdout=frame)
    assert subject.about.output == "label"
    right = subject.predictions.argmax(axis=1) == subject.holdout.target
    assert right.tolist() == (frame.y == function(frame)).tolist()


@pytest.mark.parametrize("classes", [("no", "yes"), (1, 2), (-1, 1), (False, True)])
def test_true_stands_for_the_last_class(classes):
    frame = table(50, task="binary").assign(y=lambda f: np.where(f.y == "yes", classes[1], classes[0]))
    subject = loaded(model=functools.partial(lambda rows, cut: rows.a > cut, cut=0), holdout=frame)
    assert (subject.about.output, subject.classes) == ("label", classes)
    assert subject.predictions[:, 1].tolist() == (frame.a > 0).tolist()


def test_a_function_gets_its_categoricals_and_a_new_level_is_no_gap():
    frame = table(50).astype({"colour": pd.CategoricalDtype(["red", "green", "blue"])})
    subject = loaded(model=lambda rows: rows.colour.cat.codes, holdout=frame)
    assert subject.predictions[:, 0].tolist() == frame.colour.cat.codes.tolist()
    assert subject.model.predict(frame[:2].assign(colour=["pink", "green"])).tolist() == [[3], [1]]


@pytest.mark.parametrize(
    "change",
    [
        pa.table,
        lambda f: f.set_axis([5] * len(f)),
        lambda f: f.astype({"colour": pd.CategoricalDtype(["z", "red", "green", "blue"]), "y": "category"}),
        lambda f: f.convert_dtypes(),
        lambda f: f.convert_dtypes(dtype_backend="pyarrow"),
    ],
)
def test_any_form_of_a_frame_gives_the_models_predictions(change):
    frame = table(50, task="binary").assign(a=lambda f: f.a.mask(f.index < 3))
    pipeline = fitted(frame)
    subject = loaded(model=pipeline, holdout=change(frame))
    np.testing.assert_allclose(subject.predictions, pipeline.predict_proba(frame))
    assert subject.holdout.target.tolist() == (frame.y == "yes").tolist()


STUDY = {"file": __file__, "treatment": "t", "outcome": "y", "design": "randomized"}


@pytest.mark.parametrize(
    ("spec", "live", "words"),
    [
        ({}, {"holdout": np.zeros((5, 5))}, "Name its columns"),
        ({"features": {"t": {}}, "checks": {"effect": {"studies": [STUDY]}}}, {}, "study's own `features`"),
        (
            {"data": {"time": "day"}},
            {"holdout": table(9).assign(day="2024-01-31"), "train": table(9).assign(day=45294)},
            "cannot be compared",
        ),
    ],
)
def test_a_refusal_says_what_to_do(spec, live, words):
    with pytest.raises(audit.InputError, match=words):
        loaded(spec, **{"model": fitted(table(50)), "holdout": table(50)} | live)


def test_a_forest_in_threads_shows_no_warning_and_leaves_the_filters():
    frame = table(50)
    model = as_model(fitted(frame, RandomForestRegressor(100, max_depth=2)))
    threads = [threading.Thread(target=lambda: [model.predict(frame) for _ in range(5)]) for _ in range(4)]
    with warnings.catch_warnings(record=True, action="always") as shown:
        before = list(warnings.filters), warnings.showwarning
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert (warnings.filters, warnings.showwarning) == before
    assert not shown


def test_a_regression_has_no_use_for_a_positive_class():
    about = loaded({"data": {"positive": "yes"}}, model=fitted(table(50)), holdout=table(50)).about
    assert (about.positive, about.notes[0].partition(":")[0]) == (None, "data.positive was not used")


def test_weights_and_outcomes_stay_with_sampled_rows():
    frame = table(300).assign(w=lambda f: f.a.abs(), y=lambda f: f.y.mask(f.index % 7 == 0))
    subject = loaded({"data": {"weight": "w"}}, model=fitted(table(50)), holdout=frame)
    rows = subject.holdout.labelled.sample(40, seed=1)
    source = frame.set_index("a").loc[rows.frame.a]
    assert (len(rows), rows.weights.tolist(), rows.target.tolist()) == (40, list(source.w), list(source.y))
