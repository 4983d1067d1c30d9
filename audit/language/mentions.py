"""The columns, and other named things, that a text mentions."""

import re
from collections.abc import Iterable, Mapping

from audit.language.text import normalise
from audit.language.vocabulary import (
    ADVERB,
    AUXILIARY,
    CLAUSE_START,
    DETERMINER,
    INFLUENCE,
    INPUT,
    MACHINE,
    OUTPUT,
    QUESTION_WORD,
    RELY,
    SYSTEM,
    Rule,
    any_form,
)

Names = Mapping[str, Iterable[str]]
"""For each thing, the names that it goes by: a column's own and its label."""

_GRAMMAR = re.compile(rf"{DETERMINER}|{AUXILIARY}|it|i|we|of|in|on|to|at")
_FILLER = re.compile(
    rf"{DETERMINER}|{ADVERB}|{INPUT}|{OUTPUT}|{SYSTEM}|{MACHINE}|\w*things?|it|them|one|ones|most|more|less"
    rf"|least"
    r"|much|too|so|on|upon|data|information|factors?|there|enough|else|used|plays?"
)
_PHRASE = (
    rf"((?:(?!(?:{AUXILIARY}|{QUESTION_WORD}|to|for|in|at|as|that|if|by|through|into|when)\b)\w+\b ?){{1,9}})"
)
_YES_OR_NO = Rule(rf"{CLAUSE_START}{AUXILIARY}(?! you| there)", "whether|know if")
_LOOKED_FOR = (
    re.compile(
        rf"\b(?:{RELY}(?:(?: \w+){{0,2}} (?:on|upon))?|{any_form('look')} at|{any_form('care know')} about"
        rf"|based on|driven by|weight(?: \w+){{0,4}} (?:to|on)|important is|{any_form('take')}"
        rf"(?=.* into account)) " + _PHRASE
    ),
    re.compile(
        rf"\b(?<!what )(?:is|are|does|do) ((?:(?!{AUXILIARY} )\w+ ){{1,5}}?)"
        rf"(?:an? (?:\w+ )?(?:factor|{INPUT})|one of|among|used"
        rf"|ignored"
        rf"|taken into|important|in the {SYSTEM}|matter|count|feed|go into|{INFLUENCE})\b"
    ),
)


def _stems(text: str) -> tuple[str, ...]:
    """Words without a plural's ending. `depDelay` and `dep_delay` are two words each."""
    words = normalise(re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", text)).split()
    return tuple(re.sub(r"(?<=\w\w)(?:ies|ys?|es?|(?<!s)s)$", "", w) if len(w) > 3 else w for w in words)


def mentioned(text: str, names: Names) -> list[str]:
    """The things named in full, in the text's order. Where names overlap, the longest wins."""
    owners: dict[tuple[str, ...], list[str]] = {}
    for thing, aliases in names.items():
        for alias in aliases:
            owners.setdefault(_stems(alias), []).append(thing)
    words, found, start = _stems(text), [], 0
    longest = max(map(len, owners), default=0)
    while start < len(words):
        spans = (words[start:end] for end in range(min(start + longest, len(words)), start, -1))
        span = next((span for span in spans if span in owners), ())
        # A column called "a" is not named by every article.
        following = words[start + 1 : start + 2]
        is_grammar = len(span) == 1 and _GRAMMAR.fullmatch(span[0]) and "".join(following).isalnum()
        if span and (not is_grammar or following in (("or",), ("and",))):
            found += owners[span]
        start += len(span) or 1
    return list(dict.fromkeys(found))


def looked_for(text: str) -> list[str]:
    """What a text asks whether the model uses: "age" and "post code" in "Does it use age or post code?"."""
    phrases = []
    for pattern in _LOOKED_FOR:
        for found in pattern.findall(normalise(text)):
            for part in re.split(r"\b(?:and|or|than|versus|over)\b", found):
                phrases.append(" ".join(word for word in part.split() if not _FILLER.fullmatch(word)))
    return list(dict.fromkeys(filter(None, phrases)))


def asks_yes_or_no(text: str) -> bool:
    """Such a question has something in mind, even where none of its words is recognised."""
    return _YES_OR_NO(normalise(text))


def partly_named(phrase: str, names: Names) -> list[str]:
    """The things whose name holds every word of the phrase, as `tenure_months` holds "tenure"."""
    words = set(_stems(phrase))
    return [thing for thing, aliases in names.items() if any(words <= set(_stems(name)) for name in aliases)]
