"""How much a question's wording resembles that of causal ones: a second opinion beside the rules.

A logistic regression on words and word pairs is fitted to the examples when first needed.
"""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from audit.language.text import normalise


def examples() -> dict[str, list[str]]:
    """The model-labelled questions, by kind."""
    kinds: dict[str, list[str]] = {}
    for line in Path(__file__).with_name("examples.txt").read_text(encoding="utf-8").splitlines()[1:]:
        if line.startswith("["):
            texts = kinds.setdefault(line.strip("[]"), [])
        else:
            texts.append(line)
    return kinds


def _plain(text: str) -> str:
    return re.sub(r"\d+", "0", normalise(text))


def fit(kinds: Mapping[str, Sequence[str]]) -> Any:
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline

    pairs = [(text, kind) for kind, texts in kinds.items() if kind != "unclear" for text in texts]
    words = TfidfVectorizer(preprocessor=_plain, token_pattern=r"\w+", ngram_range=(1, 2), sublinear_tf=True)
    # Heavier rows mean a lighter penalty, whose own parameter differs between scikit-learn's versions.
    model = make_pipeline(words, LogisticRegression(max_iter=500))
    return model.fit(*zip(*pairs, strict=True), logisticregression__sample_weight=[30] * len(pairs))


@cache
def _fitted() -> Any:
    return fit(examples())


def causal_likeness(text: str) -> float:
    """From 0 to 1. It is one half for a text with no word of the examples."""
    model = _fitted()
    if not model[0].transform([text]).nnz:
        return 0.5
    return float(model.predict_proba([text])[0, list(model.classes_).index("causal")])
