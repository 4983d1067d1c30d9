"""ONNX models, run by onnxruntime."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import pandas as pd

from audit.arrays import Floats
from audit.columns import Column, Kind, Level
from audit.errors import InputError
from audit.models.adapter import Adapter, are_probabilities, one_hot
from audit.models.declared import Declared, underscored
from audit.models.frames import factorized, numbers

_WRAP = "Wrap it in a function, and name that under model.import."
_KEEP_VALUES = ("Identity", "Reshape", "Flatten", "Squeeze", "Unsqueeze", "Cast")
_LEVELS = ("cats_strings", "cats_int64s")
_CLASSES = ("classlabels_strings", "classlabels_int64s", "classlabels_ints")
_FAMILIES = {
    "TreeEnsemble": "an ensemble of trees",
    "SVM": "a support vector machine",
    "Linear": "a linear model",
}


@dataclass(frozen=True)
class _Tensor:
    """One input of the graph, which takes `width` neighbouring columns."""

    name: str
    dtype: np.dtype[Any]
    flat: bool
    width: int | None
    rows: int | None


class OnnxModel(Adapter):
    library = "onnxruntime"
    thread_safe = True

    def __init__(self, graph: onnx.GraphProto, session: Any, declared: Declared) -> None:
        self.native, self.place = session, declared.place
        operators = [node.op_type for node in graph.node]
        families = (
            words for start, words in _FAMILIES.items() if any(op.startswith(start) for op in operators)
        )
        self.description = f"{next(families, 'a model')} in the ONNX format"
        self._read_inputs(graph, declared)
        self._read_outputs(graph, declared)

    def _read_inputs(self, graph: onnx.GraphProto, declared: Declared) -> None:
        fed = {entry.name for entry in self.native.get_inputs()}
        self._tensors = [_tensor(entry, declared) for entry in graph.input if entry.name in fed]
        widths = [tensor.width for tensor in self._tensors]
        if not widths or (None in widths and len(widths) > 1):
            raise InputError(self.place, "The graph does not say how many columns each input takes.", _WRAP)
        stored = [tensor.name for tensor in self._tensors]
        listed = [underscored(name) for name in declared.inputs or ()]
        # Converters name a tensor after its column, but replace characters that an identifier cannot hold.
        # So the spec may name the tensors by position, unless it puts one's name in another's place.
        renamed = listed and all(
            name == own or name not in stored for name, own in zip(listed, stored, strict=False)
        )
        self.underscores = set(widths) == {1} and not renamed
        count = sum(width or 0 for width in widths) or None
        names = declared.names(stored if self.underscores else None, count, underscores=True)
        self._owners = [tensor for tensor in self._tensors for _ in range(tensor.width or len(names))]
        self.inputs = tuple(
            _column(name, tensor, graph) for name, tensor in zip(names, self._owners, strict=True)
        )

    def _read_outputs(self, graph: onnx.GraphProto, declared: Declared) -> None:
        outputs = self.native.get_outputs()
        scores = [entry for entry in outputs if "float" in entry.type or "double" in entry.type]
        if len(scores) > 1:
            raise declared.several_targets(len(scores))
        chosen = (scores or outputs)[0]
        self._wanted = chosen.name
        width = chosen.shape[1] if len(chosen.shape) == 2 and isinstance(chosen.shape[1], int) else 1
        labelled = len(outputs) > len(scores)
        # The last node's labels are the model's: an earlier one may be a member of an ensemble.
        found = [labels for node in graph.node if (labels := _attribute(node, _CLASSES))]
        if not (labelled or declared.classifies):
            if width > 1:
                cause = f"The graph gives {width} numbers for each row, and does not say what they are."
                raise InputError(self.place, cause, "If each is a class, set model.task to classification.")
            self.output = "value"
            return
        if found and not any(node.op_type == "ArgMax" for node in graph.node):
            self._labels = found[-1]
        else:
            self._labels = _stored_labels(graph, found) or tuple(
                range(max(width, len(declared.classes or ()), 2))
            )
        if not labelled and not found and any(node.op_type.endswith("Regressor") for node in graph.node):
            declared.regression()
        self.classes = declared.class_labels(self._labels)
        self.output = "probability" if scores else "label"
        if scores and not self._gives_probabilities():
            self.output = "score"

    def _gives_probabilities(self) -> bool:
        """Converters call any score "probabilities", so look at what made-up rows get."""
        values = [0.0, 1.0, -1.0, 30.0, -1000.0]
        rows = {
            column.name: [column.levels[0]] * len(values)
            if column.levels
            else [0] * len(values)
            if tensor.dtype.kind != "f"
            else values
            for column, tensor in zip(self.inputs, self._owners, strict=True)
        }
        try:
            scores = np.asarray(self._predict(pd.DataFrame(rows)), dtype=np.float64).reshape(len(values), -1)
        except Exception:  # the graph refuses made-up rows; `predict` still checks the real ones
            return True
        scores = scores[np.isfinite(scores).all(axis=1)]
        return not len(scores) or are_probabilities(scores)

    def _predict(self, inputs: pd.DataFrame) -> Any:
        columns = [
            _values(column, tensor) for (_, column), tensor in zip(inputs.items(), self._owners, strict=True)
        ]
        feed = {}
        for tensor in self._tensors:
            own = [values for values, owner in zip(columns, self._owners, strict=True) if owner is tensor]
            feed[tensor.name] = own[0] if tensor.flat else np.column_stack(own)
        size = self._tensors[0].rows
        if size is None:
            return self._run(feed)
        # A graph exported for a fixed number of rows gets that many at a time, the last batch filled up.
        batches = np.arange(len(inputs) + -len(inputs) % size).clip(max=len(inputs) - 1).reshape(-1, size)
        parts = [self._run({name: values[rows] for name, values in feed.items()}) for rows in batches]
        return np.concatenate(parts)[: len(inputs)]

    def _run(self, feed: dict[str, Any]) -> Floats:
        (output,) = self.native.run([self._wanted], feed)
        if isinstance(output, list):
            return np.array([[row[label] for label in self._labels] for row in output])
        return one_hot(output, self._labels) if self.output == "label" else np.asarray(output)


def _tensor(entry: onnx.ValueInfoProto, declared: Declared) -> _Tensor:
    kind = entry.type.tensor_type
    sizes = [dimension.dim_value if dimension.dim_value > 0 else None for dimension in kind.shape.dim]
    if len(sizes) not in (1, 2):
        raise InputError(declared.place, f"The graph's input '{entry.name}' is not a table of rows.", _WRAP)
    dtype = onnx.helper.tensor_dtype_to_np_dtype(kind.elem_type)
    return _Tensor(entry.name, dtype, len(sizes) == 1, sizes[1] if len(sizes) == 2 else 1, sizes[0])


def _column(name: str, tensor: _Tensor, graph: onnx.GraphProto) -> Column:
    kinds: dict[str, Kind] = {"O": "category", "b": "boolean"}
    same, levels = {tensor.name}, None
    for node in graph.node if tensor.width == 1 and tensor.dtype.kind in "Oi" else ():
        if node.input and node.input[0] in same:
            levels = levels or _attribute(node, _LEVELS)
            if node.op_type in (*_KEEP_VALUES, "Gather"):
                same.update(node.output)
    return Column(name, "category" if levels else kinds.get(tensor.dtype.kind, "number"), levels)


def _attribute(node: onnx.NodeProto, names: tuple[str, ...]) -> tuple[Level, ...] | None:
    for attribute in node.attribute:
        if attribute.name in names:
            return tuple(text.decode() for text in attribute.strings) or tuple(attribute.ints)
    return None


def _stored_labels(graph: onnx.GraphProto, found: list[tuple[Level, ...]]) -> tuple[Level, ...] | None:
    """The classes of a graph that picks its label from a list by the largest score."""
    picks = {name for node in graph.node if node.op_type == "ArgMax" for name in node.output}
    lists = [node.input[0] for node in graph.node if len(node.input) == 2 and node.input[1] in picks]
    for tensor in graph.initializer:
        if tensor.name in lists[-1:]:
            return tuple(onnx.numpy_helper.to_array(tensor).ravel().tolist())
    return found[-1] if found else None


def _values(column: "pd.Series[Any]", tensor: _Tensor) -> Any:
    if tensor.dtype.kind == "O":
        own, levels = factorized(column)
        # A tensor of text has no gaps; converted imputers look for the empty text.
        return np.array([*map(str, levels), ""], dtype=object)[own]
    values = numbers(column)
    converted = values.astype(tensor.dtype)
    if tensor.dtype.kind != "f" and (converted != values).any():
        raise ValueError(f"it needs whole numbers without gaps in the column '{column.name}'")
    return converted


def _tensors_in(message: Any) -> Iterator[onnx.TensorProto]:
    """Every tensor, those of subgraphs, functions and attributes too."""
    if isinstance(message, onnx.TensorProto):
        yield message
        return
    for field, value in message.ListFields():
        if field.message_type is not None:
            for inner in [value] if hasattr(value, "ListFields") else value:
                yield from _tensors_in(inner)


def adapt(model: onnx.ModelProto, declared: Declared) -> OnnxModel:
    if any(tensor.external_data or tensor.data_location == tensor.EXTERNAL for tensor in _tensors_in(model)):
        cause = "The ONNX model keeps weights in other files, which an audit neither opens nor fingerprints."
        raise InputError(declared.place, cause, "Save it as one file, without external data.")
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    # Its threads would split sums over trees by their number. The audit spreads the rows itself.
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"], enable_fallback=0
    )
    return OnnxModel(model.graph, session, declared)


def read(path: Path, declared: Declared) -> OnnxModel:
    return adapt(onnx.load_model_from_string(path.read_bytes()), declared)
