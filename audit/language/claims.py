"""What a statement claims.

The worst mistake is to support what was not said. So a sentence is read only if one pattern accounts for
every word of it, and each name in it is a whole name. The one exception cannot be supported: a sentence
with a causal cue is causal, whatever else it holds, unless it hedges, denies or goes on.
"""

import re
from collections.abc import Iterator

from audit.language import causal
from audit.language.claims_accuracy import accuracy_claims
from audit.language.claims_forms import Claim, Kind, Way
from audit.language.claims_text import MODEL, TIMES, Glossary, multiple, words_of
from audit.language.text import normalise
from audit.language.vocabulary import COMPARATIVE, INFLUENCE, INPUT, MOVE, OUTPUT, Rule, any_form, any_of, gap

_A, _B = r"(?P<a>.+?)", r"(?P<b>.+?)"
_ITS_OUTPUT = rf"(?:(?:{MODEL}|the|our|its) )?{OUTPUT}"
_IT = rf"(?:{MODEL}|{_ITS_OUTPUT})"
_TO_IT = rf"(?P<model> (?:to|in|for|on) {_IT})?"
_IS = "(?:is|are)"
_FACTOR = rf"(?:{INPUT}|factors?)"
_WEIGHTY = any_of("important predictive informative influential useful")
_MATTERS = "(?:matters?|counts?)"
_RELIES = "(?:rel(?:y|ies)|leans?|depends?)"
_MORE = rf"(?:(?P<times>{TIMES}) )?(?:more|(?P<less>less))"
_AS = rf"(?P<times>{TIMES}) as"
_MAINLY = any_of("most the_most mostly mainly chiefly primarily most_heavily")
_TOP = rf"(?:single )?(?:most {_WEIGHTY}|top|strongest|leading|main|biggest|number one)"
_OF_TARGET = r"(?: of (?P<target>.+))?"
_NOT = "(?:do not|does not|never)"
_READS = r"(?:uses?|looks? at|considers?|reads?|sees?|makes? use of)"
_PREFACE = re.compile(
    r"(?:(?:we (?:found|find)|the audit (?:shows|found)|our analysis shows)(?: that)? |overall , )?"
)
_IN_THE_MODEL = re.compile(rf"(?:in|for|according to) {MODEL}(?: ,)? ")

# Each pattern has its kind, and whether its own words make it a statement about the model.
_PATTERNS: tuple[tuple[Kind, bool, str], ...] = (
    ("comparison", False, rf"{_A} {_IS} {_MORE} {_WEIGHTY}{_TO_IT} than {_B}"),
    ("comparison", False, rf"{_A} {_IS} {_MORE} {_WEIGHTY} than {_B}{_TO_IT}"),
    ("comparison", False, rf"{_A} {_IS} {_AS} {_WEIGHTY}{_TO_IT} as {_B}"),
    ("comparison", False, rf"{_A} {_IS} {_AS} {_WEIGHTY} as {_B}{_TO_IT}"),
    ("comparison", False, rf"{_A} {_MATTERS} {_MORE}{_TO_IT} than {_B}"),
    ("comparison", False, rf"{_A} {_MATTERS} {_MORE} than {_B}{_TO_IT}"),
    ("comparison", False, rf"{_A} {_MATTERS} {_AS} much as {_B}{_TO_IT}"),
    ("comparison", False, rf"{_A} (?:outweighs?|outranks?|ranks? above) {_B}(?: in importance)?{_TO_IT}"),
    (
        "comparison",
        False,
        rf"{_A} is a (?:stronger|better|more {_WEIGHTY}|(?P<less>weaker)) {_FACTOR} than {_B}",
    ),
    ("comparison", True, rf"{_IT} {_RELIES} {_MORE}(?: heavily)? on {_A} than (?:it does )?on {_B}"),
    ("comparison", True, rf"{_IT} {_RELIES} {_AS} much on {_A} as (?:it does )?on {_B}"),
    ("comparison", True, rf"{_IT} {_RELIES} on {_A} {_MORE} than (?:on )?{_B}"),
    ("comparison", True, rf"{MODEL} (?:gives|puts) {_MORE} weight (?:to|on) {_A} than (?:(?:to|on) )?{_B}"),
    ("top", False, rf"{_A} {_IS} (?:the|our) {_TOP}(?: {_FACTOR})?{_OF_TARGET}"),
    ("top", False, rf"{_A} {_IS} (?:the|our) {_TOP}(?: {_FACTOR})?{_TO_IT}"),
    ("top", False, rf"(?:the|our) {_TOP} {_FACTOR}{_TO_IT} is {_A}"),
    ("top", False, rf"{_A} {_MATTERS} (?:the )?most{_TO_IT}"),
    ("top", True, rf"{_A} {_IS} {MODEL} {_TOP} {_FACTOR}"),
    ("top", True, rf"{MODEL} {_TOP} {_FACTOR} is {_A}"),
    ("top", True, rf"{_IT} {_RELIES} {_MAINLY} on {_A}"),
    ("top", True, rf"{_IT} {_RELIES} on {_A} (?:the )?most"),
    ("top", True, rf"{_IT} {_IS} (?:driven {_MAINLY}|{_MAINLY} driven) by {_A}"),
    ("unused", True, rf"{MODEL} {_NOT} {_READS} {_A}(?: at all| as an input)?"),
    ("unused", True, rf"{_IT} {_NOT} (?P<helps>{_RELIES}) on {_A}(?: at all)?"),
    ("unused", True, rf"{MODEL} {_NOT} takes? {_A} into account"),
    ("unused", True, rf"{MODEL} (?:ignores|disregards|is blind to|makes no use of|uses neither) {_A}"),
    ("unused", True, rf"{_A} {_IS} (?:(?:not|never) used|ignored) (?:by|in) {MODEL}"),
    (
        "unused",
        True,
        rf"{_A} (?:plays? no (?:role|part) in|(?:has|have) no (?:influence|effect|impact) on) {_IT}",
    ),
    ("unused", True, rf"{_A} {_NOT} (?:affects?|influences?) {_IT}"),
    (
        "unused",
        False,
        rf"{_A} (?P<helps>{_IS} (?:irrelevant|unimportant|not important)|{_NOT} matter){_TO_IT}",
    ),
    ("uses", True, rf"{MODEL} {_READS} {_A}"),
    ("uses", True, rf"{MODEL} takes {_A} into account"),
    ("uses", True, rf"{_IT} (?P<helps>{_RELIES}) on {_A}"),
    ("uses", True, rf"{_A} {_IS} used (?:by|in) {MODEL}"),
    ("uses", False, rf"{_A} (?P<helps>{_IS} important|matters?){_TO_IT}"),
)
_LEADS_TO = rf"(?:{any_form('lead')} to|{any_form('result')} in|{any_form('cause')})"
_EFFECTS: tuple[tuple[Way, str], ...] = (
    ("up", rf"{any_form('raise increase boost lift')}|{_LEADS_TO} (?:higher|more|an increase in)|causes?"),
    ("down", rf"{any_form('reduce lower decrease cut')}|{_LEADS_TO} (?:lower|less|fewer|a decrease in)"),
    ("any", rf"{any_form('affect influence')}|(?:has|have) an? (?:causal )?(?:effect|impact) on"),
    ("none", rf"{_NOT} (?:affects?|influences?)|(?:has|have) no (?:causal )?(?:effect|impact) on"),
)
# The rules for questions look for an auxiliary before the verb, which a statement lacks.
_ASSERTS_A_CAUSE = Rule(
    rf"\w+ (?<!the )(?<!is )(?<!are )(?<!a ){MOVE} (?!than )\w+",
    rf"{INFLUENCE}|because of|due to|(?:the|a)(?: \w+)? reason",
    rf"{any_form('make')}{gap(3)}{COMPARATIVE}",
)
_QUALIFIES = Rule(
    r"not|no|never|nor|neither|cannot|hardly|may|might|could|perhaps|maybe|possibly|probably|likely|unlikely",
    r"seems?|appears?|suggests?|think|believe|suspect|doubt|whether|false|untrue|myth|unclear|unknown",
    r"but|although|though|however|unless|while|whereas|yet|so|[.?] \w+|[?]",
    rf"{OUTPUT}|predicted|estimated",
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
    one_clause = words.count(",") <= words.startswith("if ")
    return one_clause and not _QUALIFIES(words) and _has_cue(words)


def _importance_claims(words: str, names: Glossary, target: str, inside: bool) -> Iterator[Claim]:
    for kind, of_model, pattern in _PATTERNS:
        if not (match := re.fullmatch(pattern, words)):
            continue
        parts = match.groupdict()
        if kind in ("unused", "uses"):
            # "It uses a or b" claims less than each; "it does not use a and b" is read as neither.
            vague = kind == "uses" and " or " in parts["a"] and not names.one(parts["a"])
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
                times=times,
            )


def _effect_claims(words: str, names: Glossary) -> Iterator[Claim]:
    for way, verb in _EFFECTS:
        if match := re.fullmatch(rf"{_A} (?:(?:would|will) )?(?:{verb}) {_B}(?: on average)?", words):
            treatment, outcome = names.one(match["a"]), names.one(match["b"])
            if treatment and outcome and treatment != outcome:
                yield Claim("causal", (treatment, outcome), direction=way)
