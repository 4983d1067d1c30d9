"""A statement's words, names and numbers, with nothing dropped that could change its meaning."""

import re
from collections.abc import Iterator

from audit.language.mentions import Names
from audit.language.text import fold, normalise
from audit.language.vocabulary import INPUT, any_of

# `normalise` drops signs and decimal points, so they become words first.
_KEPT = (
    (r"[.!\s]+$", ""),
    (r"(?<=[1-9]),(?=\d{3}\b)", ""),
    (r"(?<!\w)\.(?=\d)", "0."),
    (r"(?<=\d)\.(?=\d)", "p"),
    (r"(?<=\d),(?=\d)", " comma "),
    (r"(?<![^\W_])[-−–](?= ?\d)", " minus "),
    (r">=|≥", " at least "),
    (r"<=|≤", " at most "),
    (r"(?<![-=])>", " is above "),
    (r"<", " is below "),
    (r"(?<=\w) ?[=:] ?(?=\d)", " is "),
    (r"(?<=\d)(?:x\b|×)", " times "),
    (r"# ?1\b", " top "),
    (r"[$€£¥₹](\d\w*)", r"\1 \g<0>"),
    (r"([$€£¥₹])\d\w*", r"\1"),
)
_OTHER_SIGN = re.compile(r"[^\w\s.,'\"“”‘`%-]")
_COUNTS = {
    word: count
    for count, word in enumerate(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"], 2)
}
MODEL = r"(?:(?:the|this|our) (?:model|algorithm|classifier|scorecard)|model)"
NUMBER = r"\d{1,15}(?:p\d{1,15})?"
TIMES = rf"(?:twice|(?:{NUMBER}|{any_of(' '.join(_COUNTS))}) times)"
_DRESSING = re.compile(rf"(?:(?:the|our) )?(?:{INPUT} )?(.+?)(?: {INPUT})?")


def words_of(text: str) -> str:
    text = fold(text)
    for pattern, words in _KEPT:
        text = re.sub(pattern, words, text)
    return normalise(_OTHER_SIGN.sub(lambda sign: f" sign{ord(sign[0])} ", text))


def number(word: str) -> tuple[float, float]:
    """Its value, and that of its last digit."""
    return float(word.replace("p", ".")), 10.0 ** -len(word.partition("p")[2])


def multiple(phrase: str) -> float:
    first = phrase.split()[0]
    return 2.0 if first == "twice" else _COUNTS.get(first) or number(first)[0]


class Glossary:
    """Finds the one thing that a whole phrase names. A part of a name, or a name with more, is not it."""

    def __init__(self, names: Names) -> None:
        self._things: dict[str, set[str]] = {}
        for thing, aliases in names.items():
            for alias in aliases:
                for spelling in (alias, re.sub(r"(?<=[a-z])(?=[A-Z])", " ", alias)):
                    self._things.setdefault(words_of(spelling), set()).add(thing)

    def one(self, phrase: str) -> str | None:
        for spelling in _spellings(phrase):
            if things := self._things.get(spelling):
                return next(iter(things)) if len(things) == 1 else None
        return None

    def several(self, phrase: str) -> tuple[str, ...] | None:
        if thing := self.one(phrase):
            return (thing,)
        things = [self.one(part) for part in re.split(r" (?:(?:, )?(?:and|or|nor)|,) ", phrase)]
        return tuple(dict.fromkeys(filter(None, things))) if all(things) else None


def _spellings(phrase: str) -> Iterator[str]:
    bare = _DRESSING.fullmatch(phrase)
    for spelling in (phrase, phrase.removeprefix("the "), bare[1] if bare else phrase):
        yield from (spelling, spelling.removesuffix("s"), spelling + "s")
