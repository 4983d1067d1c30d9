"""What kind of question a text is.

The worst mistake is to answer a causal question. So a question counts as one about the model only
when it says so and holds no causal cue; where the signs compete, it is causal or unclear.
"""

import re

from audit.language import cases, causal, topics
from audit.language.kinds import Kind
from audit.language.likeness import causal_likeness
from audit.language.text import normalise, sentences
from audit.language.vocabulary import (
    ADVERB,
    AUXILIARY,
    CLAUSE_START,
    DETERMINER,
    PREPOSITION,
    QUESTION_WORD,
    Rule,
    gap,
)

_NEXT_CLAUSE = re.compile(
    rf" (?:, so|,(?= (?:we|right|correct|yes|no) )|(?:, )?(?:,|so|but|and|or)(?= (?:{AUXILIARY}"
    rf"(?! never | been | {PREPOSITION} | \w+ed )|{QUESTION_WORD}) ))(?= )"
)
# "Of those it flags, how many ..." is one question.
_GIVEN_ITS_WORD = re.compile(
    r"\b((?:if|when|of) [^,.?]{0,40}\b(?:says|flags|flagged|predicts)\b[^,.?]{0,40}) ,"
)
_ASKS = Rule(
    rf"{CLAUSE_START}(?!when (?:it|the|we) )(?:{AUXILIARY}|{QUESTION_WORD}|tell|show|explain|list|give|walk)",
    r"to (?:know|understand)|wonder\w*|curious|asking|asks",
)
_ASKS_THE_BASIS = Rule(r"based on|com(?:e|es|ing) from|what (?:basis|grounds)|reasoning")
_INFERS = Rule(rf"(?:does|do|would){gap(12)}(?:mean|imply|prove)", r"(?:is|does) that (?:something|how)")
_EMPTY_WORD = re.compile(
    rf"{AUXILIARY}|{DETERMINER}|{ADVERB}|[,.?]|it|so|or|and|you|me|i|am|true|right|correct|case|confirm|check"
    r"|which|what|ones?|how|much|many|often|by|if|please|on|average|normal|yes|no|they|stands?|holds?|up"
)
_FOLLOW_UP_WORD = re.compile(
    rf"{_EMPTY_WORD.pattern}|why|come|based|reasons?|explain|tell|say|get|got|him|them|we|for|to|know|wants?"
    r"|like|main|basis|grounds|happened|there|where|coming|from|going|he|she|asking|asks|someone|about|its"
    r"|see|reasoning|did|that"
)


# Where the second opinion outweighs the rules. Chosen on questions that neither had seen.
_PLAINLY_NOT, _LIKELY, _PLAINLY = 0.1, 0.7, 0.85
_FEWEST_WORDS = 4  # a shorter text gives the second opinion too little to go on


def classify(text: str) -> Kind:
    """The second opinion can move a question to `causal` or `unclear`, and so gets nothing answered."""
    kind = by_rules(text)
    if len(text.split()) < _FEWEST_WORDS:
        return kind
    likeness = causal_likeness(text)
    if kind == "unclear":
        return "causal" if likeness > _LIKELY else kind
    doubted = likeness < _PLAINLY_NOT if kind == "causal" else likeness > _PLAINLY
    return "unclear" if doubted else kind


def by_rules(text: str) -> Kind:
    whole = topics.without_lookalikes(normalise(text))
    if any(map(causal.is_causal, _asked(whole))):
        return "causal"
    # "Is that true?" takes its topic from what leads up to it. Any other question must have its own,
    # since a remark about the model often leads up to a question about the world.
    clauses = _NEXT_CLAUSE.sub(" .", _GIVEN_ITS_WORD.sub(r"\1", whole))
    asked = [part for part in _asked(clauses) if not _only(_EMPTY_WORD, part)]
    asked = asked or [part for part in sentences(clauses) if not _only(_EMPTY_WORD, part)][-1:]
    it_is_the_model = all(topics.names_the_model(s) for s in sentences(whole) if causal.tells_of_an_act(s))
    found = [_topic(part, clauses, it_is_the_model) for part in asked]
    subject = " ".join(part for part in sentences(clauses) if not _only(_FOLLOW_UP_WORD, part))
    last = " ".join(sentences(subject)[-1:])
    if cases.about_one_case(last, causal.asks_why(whole) or _ASKS_THE_BASIS(whole), subject):
        found = ["case" if _only(_FOLLOW_UP_WORD, p) else kind for p, kind in zip(asked, found, strict=True)]
    unplaced = [part for part, kind in zip(asked, found, strict=True) if kind is None]
    if found and found[0] and not unplaced:
        return "unclear" if causal.is_causal(whole) or _INFERS(whole) else found[0]
    hinted = causal.is_causal(whole) or any(_hints(part, whole) for part in unplaced or [whole])
    return "causal" if hinted and whole.count(" ") > 1 else "unclear"


def _asked(text: str) -> list[str]:
    """The sentences that ask; all of them, if none seems to."""
    parts = sentences(text)
    return [part for part in parts if part.endswith("?") or _ASKS(part)] or parts


def _topic(text: str, setting: str, it_is_the_model: bool) -> Kind | None:
    why = causal.asks_why(text)
    if cases.about_one_case(text, why, setting):
        return "case"
    on_model = topics.names_the_model(text) or (it_is_the_model and topics.may_mean_the_model(text))
    if not on_model or causal.imagines(text) or (why and not topics.has_the_model_as_subject(text)):
        return None
    if topics.about_reliance(text):
        return "reliance"
    return "performance" if topics.about_performance(text) and not why else None


def _hints(part: str, whole: str) -> bool:
    """Weak signs of a cause. Words of change count only where the question is not about the model."""
    if topics.has_the_model_as_subject(part):
        return False
    if topics.names_the_model(part):
        return causal.has_the_model_as_cause(part) or (
            causal.asks_why(part) and not cases.tells_of_a_result(part)
        )
    text = part if topics.has_the_model_as_subject(whole) else whole
    return causal.hints_at_change(text) or causal.asks_why(text)


def _only(word: re.Pattern[str], sentence: str) -> bool:
    return all(map(word.fullmatch, sentence.split()))
