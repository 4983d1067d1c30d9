"""Follow each input through a fitted estimator, to learn its kind and its training levels."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from audit.models import lightgbm_text, xgboost_json
from audit.models.anatomy import is_a, members, package, settings
from audit.models.declared import Declared
from audit.models.frames import NUMBER, Form, Need, category

# For each column at some point of a pipeline: the input that it still is, or None for a computed one.
Slots = Sequence[int | None]

_TEXT = Need("category", form="objects")
_TAKE_ANY_TYPE = ("Pipeline", "ColumnTransformer", "_BaseEncoder", "FunctionTransformer", "DictVectorizer")


class Trace:
    """`needs` has an entry for each input; `read` holds the positions of those that some step uses."""

    def __init__(self, estimator: Any, names: Sequence[str], declared: Declared) -> None:
        self.needs = [Need()] * len(names)
        self.read: set[int] = set()
        self._names, self._declared = names, declared
        self._use(self._through(estimator, range(len(names))), Need())

    def _through(self, step: Any, slots: Slots) -> Slots:
        """The step's output columns. An empty list stands for any number of computed ones."""
        if step is None or step == "passthrough":
            return slots
        if step == "drop" or all(slot is None for slot in slots):
            return []
        if is_a(step, "Pipeline"):
            for _, inner in step.steps:
                slots = self._through(inner, slots)
            return slots
        if is_a(step, "ColumnTransformer"):
            return self._columns(step, slots)
        if is_a(step, "FrozenEstimator"):
            return self._through(step.estimator, slots)
        if is_a(step, "SimpleImputer"):
            return self._imputer(step, slots)
        if is_a(step, "FunctionTransformer") and step.func is None and not step.validate:
            return slots
        branches = (
            [inner for _, inner in step.transformer_list] if is_a(step, "FeatureUnion") else members(step)
        )
        for branch in branches:
            self._use(self._through(branch, slots), Need())
        if not branches:
            needs = self._needs(step, slots)
            for slot, need in zip(
                slots, needs if len(needs) == len(slots) else [Need()] * len(slots), strict=True
            ):
                self._use([slot], need)
        elif getattr(step, "passthrough", False):
            self._use(slots, NUMBER)
        return []

    def _columns(self, step: Any, slots: Slots) -> Slots:
        # The fitted selections: `transformers_` holds them as given, which may be by mask or callable.
        taken = step._transformer_to_input_indices
        result: list[int | None] = []
        for name, inner, _ in step.transformers_:
            given = self._through(inner, [slots[position] for position in taken[name]])
            span = step.output_indices_[name]
            result += [*given, *[None] * (span.stop - span.start - len(given))]
        return result

    def _imputer(self, step: Any, slots: Slots) -> Slots:
        if step.strategy in ("mean", "median"):
            self._note(slots, NUMBER)
        elif step.statistics_.dtype == object:
            self._note(slots, Need(form="objects_none" if step.missing_values is None else "objects"))
        flagged = step.indicator_.features_ if step.add_indicator else []
        self._use([slots[position] for position in flagged], Need())
        empty = pd.isna(step.statistics_) & (not step.keep_empty_features)
        return [slot for slot, dropped in zip(slots, empty, strict=True) if not dropped] + [None] * len(
            flagged
        )

    def _needs(self, step: Any, slots: Slots) -> Sequence[Need]:
        """What a step that consumes its columns needs of each; nothing if it does not tell."""
        if is_a(step, "_BaseEncoder"):
            return [category(seen, _encoder_form(seen)) for seen in step.categories_]
        if is_a(step, "BaseHistGradientBoosting") and step.is_categorical_ is not None:
            levels = iter(self._needs(step._preprocessor.named_transformers_["encoder"], slots))
            return [next(levels) if categorical else NUMBER for categorical in step.is_categorical_]
        names = [None if slot is None else self._names[slot] for slot in slots]
        if is_a(step, "XGBModel"):
            return xgboost_json.needs(step.get_booster(), names, self._declared)
        if is_a(step, "LGBMModel"):
            return lightgbm_text.needs(step.booster_, names, self._declared)
        if is_a(step, "CatBoost"):
            text = {*step.get_cat_feature_indices(), *step.get_text_feature_indices()}
            return [Need() if position in text else NUMBER for position in range(len(slots))]
        if is_a(step, "_VectorizerMixin"):
            return [_TEXT]
        return [NUMBER] * len(slots) if _takes_numbers(step) else []

    def _use(self, slots: Slots, need: Need) -> None:
        self.read.update(slot for slot in slots if slot is not None)
        self._note(slots, need)

    def _note(self, slots: Slots, need: Need) -> None:
        for slot in slots:
            if slot is not None:
                self.needs[slot] = _merged(self.needs[slot], need)


def _merged(first: Need, second: Need) -> Need:
    """Two steps' needs of one input. Cross-validated members may each have seen other levels."""
    if first.levels and second.levels:
        return Need(first.kind, tuple(dict.fromkeys(first.levels + second.levels)), first.form)
    if first.kind == "unknown" and second.kind != "unknown":
        # An imputer that came first decides how gaps are marked.
        return Need(second.kind, second.levels, first.form or second.form)
    if first.kind == "number" and second.kind not in ("number", "unknown"):
        return second
    return second if first.kind == "unknown" and first.form is None else first


def _encoder_form(seen: Any) -> Form | None:
    if seen.dtype.kind in "biuf":
        return "numbers"
    if seen.dtype.kind in "mM":
        return None
    gaps = [level for level in seen if pd.isna(level)]
    return "objects_none" if gaps and all(gap is None for gap in gaps) else "objects"


def _takes_numbers(step: Any) -> bool:
    if is_a(step, "FunctionTransformer"):
        return bool(step.validate) or isinstance(step.func, np.ufunc)
    return all(
        package(part) == "sklearn" and not is_a(part, *_TAKE_ANY_TYPE, "DummyClassifier", "DummyRegressor")
        for path, part in settings(step).items()
        if not path or hasattr(part, "fit")
    )
