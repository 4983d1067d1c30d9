"""What kind of question a text is.

The worst mistake is to answer a causal question. So a question counts as one about the model only
when it says so and holds no causal cue; where the signs compete, it is causal or unclear.
"""

import re

from audit.language import causal, topics
from audit.language.kinds import Kind
from audit.language.text import normalise, sentences
from audit.language.vocabulary import ADVERB, AUXILIARY, CLAUSE_START, DETERMINER, QUESTION_WORD, Rule, gap

_NEXT_CLAUSE = re.compile(
    rf" (?:, so|,(?= (?:we|right|correct|yes|no) )|(?:, )?(?:,|so|but|and|or)(?= (?:{AUXILIARY}"
    rf"|{QUESTION_WORD}) ))(?= )"
)
_ASKS = Rule(
    rf"{CLAUSE_START}(?!when (?:it|the|we) )(?:{AUXILIARY}|{QUESTION_WORD}|tell|show|explain|list|give|walk)",
    r"to (?:know|understand)|wonder\w*|curious|asking|asks",
)
_INFERS = Rule(rf"(?:does|do|would){gap(12)}(?:mean|imply|prove)", r"(?:is|does) that (?:something|how)")
_EMPTY_WORD = re.compile(
    rf"{AUXILIARY}|{DETERMINER}|{ADVERB}|[,.?]|it|so|or|and|you|me|i|am|true|right|correct|case|confirm|check"
    r"|which|what|ones?|how|much|many|often|by|if|please|on|average|normal|yes|no"
)


def classify(text: str) -> Kind:
    whole = topics.without_lookalikes(normalise(text))
    if any(map(causal.is_causal, _asked(whole))):
        return "causal"
    on_model = topics.names_the_model(whole) or (
        topics.may_mean_the_model(whole) and not causal.tells_of_an_act(whole)
    )
    # "Is that true?" takes its topic from what leads up to it. Any other question must have its own,
    # since a remark about the model often leads up to a question about the world.
    clauses = _NEXT_CLAUSE.sub(" .", whole)
    asked = [part for part in _asked(clauses) if not _is_empty(part)]
    asked = asked or [part for part in sentences(clauses) if not _is_empty(part)][-1:]
    topic = _topic(" ".join(asked), on_model) or _topic(whole, on_model)
    if topic is None:
        hinted = causal.is_causal(whole) or _hints(whole)
        return "causal" if hinted and whole.count(" ") > 1 else "unclear"
    for part in asked:
        follows_up = topic == "case" and not causal.hints_at_change(part)
        if _topic(part, on_model) is None and not follows_up:
            return "causal" if _hints(part) else "unclear"
    return "unclear" if causal.is_causal(whole) or _INFERS(whole) else topic


def _asked(text: str) -> list[str]:
    """The sentences that ask; all of them, if none seems to."""
    parts = sentences(text)
    return [part for part in parts if part.endswith("?") or _ASKS(part)] or parts


def _topic(text: str, on_model: bool) -> Kind | None:
    why = causal.asks_why(text)
    if topics.about_one_case(text, why):
        return "case"
    if not on_model or (why and not topics.has_the_model_as_subject(text)):
        return None
    if topics.about_reliance(text):
        return "reliance"
    return "performance" if topics.about_performance(text) and not why else None


def _hints(text: str) -> bool:
    hinted = causal.hints_at_change(text) or causal.asks_why(text)
    return hinted and not topics.has_the_model_as_subject(text)


def _is_empty(sentence: str) -> bool:
    return all(map(_EMPTY_WORD.fullmatch, sentence.split()))
