"""Statements of how well the model predicts."""

import re
from collections.abc import Iterator

from audit.language.claims_forms import Bound, Claim
from audit.language.claims_text import MODEL, NUMBER, number, words_of
from audit.metric_names import METRICS

_ALIASES = {
    "mae": "mae|(?:mean|average) absolute error|average error",
    "median_error": "median error",
    "rmse": "rmse|root mean square error",
    "r2": "r2|" + words_of("R squared"),
    "roc_auc": "(?:roc )?auc|auroc|auc roc",
    "recall": "sensitivity",
}
_BOUNDS: dict[Bound, str] = {
    "at_least": "at least|no less than|above|over|more than|greater than|higher than|exceeds",
    "at_most": "at most|no more than|below|under|less than|lower than",
    "about": "about|around|roughly|approximately",
}
_AFTERWARDS: dict[Bound, str] = {"at_least": "more|higher|above", "at_most": "less|lower|below"}
_BOUND = rf"(?:(?P<bound>{'|'.join(_BOUNDS.values())}) )?"
_VALUE = rf"(?P<value>{NUMBER})(?: (?P<unit>(?!or )\w+(?: \w+)??))??"
_FIGURE = rf"{_BOUND}{_VALUE}(?: or (?P<after>better|{'|'.join(_AFTERWARDS.values())}))?"
_TESTED = r"(?: (?:on|in) (?:the )?(?:test|held out|holdout|hold out) (?:set|data|rows)| overall)?"
_ESTIMATES = rf"(?:(?:{MODEL}|the|its|our) )?(?:estimates|predictions|forecasts)"
_ACHIEVES = rf"(?:{MODEL} (?:has|scores|(?:achieve|reache|attain)(?:s|d|ed))|we (?:achieve|reach)(?:d|ed)?)"
_OFF = rf"(?:{MODEL} is|{_ESTIMATES} are) (?:off|out|wrong) by {_FIGURE}"
_PHRASED = (
    ("accuracy", rf"{MODEL} is {_FIGURE} accurate"),
    ("accuracy", rf"{MODEL} is (?:right|correct) (?:in )?{_FIGURE} of (?:the time|cases)"),
    ("accuracy", rf"{MODEL} (?:predicts|classifies) with {_FIGURE} accuracy"),
    (
        "accuracy",
        rf"{MODEL} (?:correctly (?:predicts|classifies) |gets (?=.* right)){_FIGURE} of cases(?: right)?",
    ),
    ("r2", rf"{MODEL} explains {_FIGURE} of (?:the )?(?:variance|variation)"),
    ("mae", rf"on average(?: ,)? {_OFF}"),
    ("mae", rf"{_OFF} on average"),
    ("median_error", rf"half(?: of)? {_ESTIMATES} are (?P<within>within) {_VALUE}"),
)
_BASELINE = re.compile(
    rf"{MODEL} (?:beats|outperforms|(?:is|does|performs|predicts) better than) "
    rf"(?:chance|a coin (?:flip|toss)|(?:random )?guessing|a constant|(?:the|a)(?: naive)? baseline){_TESTED}"
)


def _patterns() -> Iterator[tuple[str, str]]:
    yield from _PHRASED
    for metric, named in METRICS.items():
        if named.better != "zero":
            name = f"(?:{'|'.join(filter(None, [words_of(named.label), _ALIASES.get(metric)]))})"
            yield (
                metric,
                rf"(?:(?:{MODEL}|the|its|our) )?{name}(?: of {MODEL})? (?:is |was |of |, )?{_FIGURE}",
            )
            yield metric, rf"{_ACHIEVES} an? {name} (?:of )?{_FIGURE}"
            yield metric, rf"{_ACHIEVES} {_FIGURE} {name}"


def accuracy_claims(words: str, unit: str | None) -> Iterator[Claim]:
    if _BASELINE.fullmatch(words):
        yield Claim("baseline", of_model=True)
    for metric, pattern in _patterns() if re.search(r"\d", words) else ():
        if not (match := re.fullmatch(pattern + _TESTED, words)):
            continue
        parts = match.groupdict()
        bound, scale = _bound(metric, parts), _scale(metric, parts["unit"], unit)
        value, step = number(parts["value"])
        if bound and scale and (METRICS[metric].form == "amount" or value / scale <= 1):
            yield Claim(
                "accuracy", of_model=True, metric=metric, bound=bound, value=value / scale, step=step / scale
            )


def _bound(metric: str, parts: dict[str, str | None]) -> Bound | None:
    before, after = parts.get("bound"), parts.get("after")
    if before and after:
        return None
    if after == "better" or parts.get("within"):
        return "at_least" if METRICS[metric].better == "higher" else "at_most"
    choices, said = (_BOUNDS, before) if before else (_AFTERWARDS, after)
    return next((bound for bound, words in choices.items() if said in words.split("|")), "equal")


def _scale(metric: str, written: str | None, unit: str | None) -> int | None:
    """What to divide the number by; None if its unit is not the metric's."""
    if written is None:
        return 1
    if METRICS[metric].form != "amount":
        return 100 if written in ("percent", "per cent") else None
    return 1 if unit and written.removesuffix("s") == words_of(unit).removesuffix("s") else None
