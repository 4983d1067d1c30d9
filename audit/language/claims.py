"""What a statement claims.

The worst mistake is to support what was not said. So a sentence is read only if one pattern accounts for
every word of it, and each name in it is a whole name. The one exception cannot be supported: a sentence
with a causal cue is causal, whatever else it holds, unless it hedges, denies or goes on.
"""

import re
from collections.abc import Iterator

from audit.language import causal
from audit.language.claims_accuracy import accuracy_claims
from audit.language.claims_forms import Claim
from audit.language.claims_patterns import EFFECTS, IMPORTANCE, LISTED, A, B
from audit.language.claims_text import MODEL, Glossary, multiple, words_of
from audit.language.text import normalise
from audit.language.vocabulary import (
    COMPARATIVE,
    INFLUENCE,
    METRIC,
    MOVE,
    OUTPUT,
    Rule,
    any_form,
    gap,
)

_PREFACE = re.compile(
    r"(?:(?:we (?:found|find)|the audit (?:shows|found)|our analysis shows)(?: that)? |overall , )?"
)
_IN_THE_MODEL = re.compile(rf"(?:in|for|according to) {MODEL}(?: ,)? ")

# The rules for questions look for an auxiliary before the verb, which a statement lacks.
_ASSERTS_A_CAUSE = Rule(
    rf"\w+ (?<!the )(?<!is )(?<!are )(?<!a ){MOVE} (?!than |in |by |since |during )\w+",
    rf"{INFLUENCE}|because of|due to|(?:the|a)(?: \w+)? reason",
    rf"{any_form('make')}{gap(3)}{COMPARATIVE}",
)
_QUALIFIES = Rule(
    r"not|no|never|nor|neither|cannot|hardly|can|may|might|could|perhaps|maybe|possibly|probably|likely|unlikely",
    r"seems?|appears?|suggests?|think|believe|suspect|doubt|whether|false|untrue|myth|unclear|unknown",
    r"but|although|though|however|unless|while|whereas|yet|so|[.?] \w+|[?]",
    rf"{OUTPUT}|{METRIC}|predicted|estimated|variance|variation",
)


def read_claim(text: str, names: Glossary, target: str, unit: str | None = None) -> Claim | None:
    """None unless the sentence has exactly one reading. `unit` is the target's."""
    words = words_of(text)
    words = words[len(preface[0]) :] if (preface := _PREFACE.match(words)) else words
    inside = _IN_THE_MODEL.match(words)
    words = words[inside.end() :] if inside else words
    found = {*_importance_claims(words, names, target, bool(inside)), *accuracy_claims(words, unit)}
    if not inside:
        found |= set(_effect_claims(words, names))
    if found:
        return found.pop() if len(found) == 1 else None
    return Claim("causal") if not inside and _plainly_causal(normalise(text)) else None


def sounds_causal(text: str) -> bool:
    """Whether it holds any causal cue, hedged or not."""
    return _has_cue(normalise(text))


def _has_cue(words: str) -> bool:
    return causal.is_causal(words) or _ASSERTS_A_CAUSE(words)


def _plainly_causal(words: str) -> bool:
    one_clause = words.count(",") <= words.startswith(("if ", "to "))
    return one_clause and not _QUALIFIES(words) and _has_cue(words)


def _importance_claims(words: str, names: Glossary, target: str, inside: bool) -> Iterator[Claim]:
    for (kind, of_model), pattern in ((key, one) for key, some in IMPORTANCE.items() for one in some):
        if not (match := re.fullmatch(pattern, words)):
            continue
        parts = match.groupdict()
        if kind in ("unused", "uses"):
            # "It uses a or b" claims less than each; "it does not use a and b" is read as neither.
            vague = kind == "uses" and re.search(" n?or ", parts["a"]) and not names.one(parts["a"])
            things = None if vague else names.several(parts["a"])
        else:
            named = [names.one(parts[slot]) for slot in "ab" if slot in parts]
            things = tuple(filter(None, named)) if all(named) and len(set(named)) == len(named) else None
        times = multiple(parts["times"]) if parts.get("times") else None
        if not things or target in things or (parts.get("target") and names.one(parts["target"]) != target):
            continue
        if times is None or times > 1:
            yield Claim(
                kind,
                things[::-1] if parts.get("less") else things,
                of_model=of_model or inside or bool(parts.get("model")),
                helps=bool(parts.get("helps")),
                listed=bool(re.search(LISTED, words[: match.start("a")] + words[match.end("a") :])),
                times=times,
            )


def _effect_claims(words: str, names: Glossary) -> Iterator[Claim]:
    for way, verb in EFFECTS:
        if match := re.fullmatch(rf"{A} (?:(?:would|will) )?(?:{verb}) {B}(?: on average)?", words):
            treatment, outcome = names.one(match["a"]), names.one(match["b"])
            if treatment and outcome and treatment != outcome:
                yield Claim("causal", (treatment, outcome), direction=way)
