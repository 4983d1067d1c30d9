import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import LinearSVC

from audit.errors import InputError
from audit.models import load_model
from tests.models.tables import BINARY, MIXED, NUMBERS, THREE, VALUE, both, disguised, kinds

onnx = pytest.importorskip("onnx")
skl2onnx = pytest.importorskip("skl2onnx", exc_type=ImportError)  # it can lag behind scikit-learn
pytestmark = pytest.mark.filterwarnings("ignore")
ARRAY = NUMBERS.to_numpy(np.float32)
LABELS = np.array(["c", "a", "b"])[THREE]


@pytest.fixture
def load(tmp_path):
    def saved_and_loaded(graph, **declared):
        (tmp_path / "model.onnx").write_bytes(graph.SerializeToString())
        return load_model(tmp_path / "model.onnx", **declared)

    return saved_and_loaded


@pytest.mark.parametrize("zipmap", [True, False])
@pytest.mark.parametrize("target", [BINARY * 7, LABELS])
@pytest.mark.parametrize(
    "estimator", [LogisticRegression(), RandomForestClassifier(3), MLPClassifier((3,), max_iter=3)]
)
def test_a_classifier_equals_its_source(load, estimator, target, zipmap):
    graph = skl2onnx.to_onnx(estimator.fit(ARRAY, target), ARRAY, options={"zipmap": zipmap})
    model = load(graph, inputs=list(NUMBERS))
    assert (model.classes, model.output) == (tuple(estimator.classes_), "probability")
    assert_allclose(model.predict(NUMBERS.iloc[:, ::-1]), estimator.predict_proba(ARRAY), atol=1e-5)


def test_scores_are_not_taken_for_probabilities(load):
    estimator = LinearSVC().fit(ARRAY, BINARY)
    model = load(skl2onnx.to_onnx(estimator, ARRAY), inputs=list(NUMBERS))
    assert model.output == "score"
    assert_allclose(model.predict(NUMBERS)[:, 1], estimator.decision_function(ARRAY), atol=1e-5)


def test_a_pipeline_with_a_tensor_for_each_column_tells_names_and_levels(load):
    table = (
        MIXED.rename(columns={"floor area": "area"})[["area", "city", "zone"]]
        .dropna()
        .astype({"city": object})
    )
    columns = make_column_transformer((StandardScaler(), ["area"]), (OneHotEncoder(), ["city", "zone"]))
    estimator = make_pipeline(columns, Ridge()).fit(table, VALUE[table.index])
    graph = skl2onnx.to_onnx(estimator, table.astype({"area": np.float32}))
    model = load(graph)
    assert kinds(model) == {
        "area": ("number", None),
        "city": ("category", ("Bern", "NA", "Oslo")),
        "zone": ("category", (10, 20, 30)),
    }
    assert_allclose(model.predict(disguised(table))[:, 0], estimator.predict(table), atol=1e-5)
    with pytest.raises(InputError, match="whole numbers without gaps in the column 'zone'"):
        model.predict(table.assign(zone=10.5))
    with pytest.raises(InputError, match="is a regression"):
        load(graph, task="classification")
    assert load(graph, inputs=["zone", "city", "area"]).features == ["area", "city", "zone"]
    assert load(graph, inputs=["size", "city", "zone"]).features == ["size", "city", "zone"]
    with pytest.raises(InputError, match="'size' is not one of them"):
        load(graph, inputs=["size", "zone", "city"])


def network(rows):
    return onnx.parser.parse_model(
        f"""<ir_version: 8, opset_import: ["" : 17]>
        net (float[{rows}, 3] x) => (float[{rows}, 1] y) <float[3, 1] w = {{1, -2, 0.5}}> {{
            z = MatMul(x, w)
            y = Sigmoid(z)
        }}"""
    )


@pytest.mark.parametrize("rows", ["N", 1, 7])
def test_a_network_takes_its_names_and_classes_from_the_spec(load, rows):
    with pytest.raises(InputError, match="its 3 input columns"):
        load(network(rows))
    model = load(network(rows), inputs=list(NUMBERS), classes=["no", "yes"])
    assert_allclose(model.predict(NUMBERS), both(1 / (1 + np.exp(-ARRAY @ [1, -2, 0.5]))), atol=1e-6)


@pytest.mark.parametrize("inside_a_node", [False, True])
def test_weights_in_another_file_are_refused(load, inside_a_node):
    graph = network("N")
    weights = graph.graph.initializer[0]
    weights.data_location = weights.EXTERNAL
    weights.external_data.add(key="location", value="weights.bin")
    if inside_a_node:
        graph.graph.node.insert(
            0, onnx.helper.make_node("Constant", [], ["w"], value=graph.graph.initializer.pop())
        )
    with pytest.raises(InputError, match="other files"):
        load(graph, inputs=list(NUMBERS))
