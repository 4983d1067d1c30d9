"""Whole sentences about inputs and causes. The slots `a` and `b` must each hold a name and nothing else."""

from audit.language.claims_forms import Kind, Way
from audit.language.claims_text import MODEL, TIMES
from audit.language.vocabulary import INPUT, OUTPUT, any_form, any_of

A, B = r"(?P<a>.+?)", r"(?P<b>.+?)"
_IT = rf"(?:{MODEL}|(?:(?:{MODEL}|the|our|its) )?{OUTPUT})"
_TO_IT = rf"(?P<model> (?:to|in|for|on|of) {_IT})?"
_FOR_WHAT = rf"(?:{_TO_IT}| (?:(?:in|for) predicting|of|for) (?P<target>.+?))"
_IS, _HAS = "(?:is|are)", "(?:has|have|carries|carry|gets?)"
_NOT = "(?:do not|does not|never)"
_FACTOR = rf"(?:{INPUT}|factors?)"
_WEIGHTY = any_of("important predictive informative influential useful relevant")
_WEIGHT = any_of("weight importance predictive_power")
_SWAY = any_of("weight importance influence impact effect say")  # causal, unless it is on the model
_MATTERS = "(?:matters?|counts?|weighs?)"
_RELIES = "(?:rel(?:y|ies)|leans?|depends?|focus(?:es)?|cares?|(?:is|are) based)"
_ON = "(?:on|upon|about)"
_READS = r"(?:uses?|looks? at|considers?|reads?|sees?|makes? use of|includes?|takes? into account)"
_READ = r"(?:used|considered|included|taken into account)"
_AN_INPUT = (
    rf"(?:an? {_FACTOR} (?:to|of|in|for) {MODEL}|(?:one of|among) {MODEL} {_FACTOR}|(?:part of|in) {MODEL})"
)
_MORE = rf"(?:(?P<times>{TIMES}) )?(?:more|(?P<less>less))"
_LARGER = (
    "(?:more|(?:a )?(?:bigger|greater|larger|higher|stronger)|(?P<less>less|(?:a )?(?:smaller|lower|weaker)))"
)
_AS = rf"(?P<times>{TIMES}) as"
_MAINLY = any_of("most the_most mostly mainly chiefly primarily most_heavily")
_LARGEST = any_of("most biggest largest greatest highest strongest")
_FIRST = any_of("top strongest leading main key best biggest dominant primary number_one")
_TOP = rf"(?:single )?(?:most {_WEIGHTY}|{_FIRST})"

LISTED = rf"\b(?:(?:in|ex)clude[sd]?|as an? {INPUT}|{_IS} (?:not )?{_AN_INPUT})\b"
"""Words that speak of what the model is given, whether or not it uses it."""

# For each kind, patterns that are about the model by their own words (True) or only if they say so.
IMPORTANCE: dict[tuple[Kind, bool], tuple[str, ...]] = {
    ("comparison", False): (
        rf"{A} (?:{_IS} {_MORE} {_WEIGHTY}){_FOR_WHAT} than {B}",
        rf"{A} {_IS} {_MORE} {_WEIGHTY} than {B}{_FOR_WHAT}",
        rf"{A} {_IS} {_AS} {_WEIGHTY}{_TO_IT} as {B}",
        rf"{A} {_IS} {_AS} {_WEIGHTY} as {B}{_TO_IT}",
        rf"{A} {_MATTERS} {_MORE}{_TO_IT} than {B}",
        rf"{A} {_MATTERS} {_MORE} than {B}{_TO_IT}",
        rf"{A} {_MATTERS} {_AS} much as {B}{_TO_IT}",
        rf"{A} {_HAS} {_LARGER} {_WEIGHT} than {B}{_TO_IT}",
        rf"{A} (?:outweighs?|outranks?|ranks? (?:above|higher than)) {B}(?: in importance)?{_TO_IT}",
        rf"{A} beats? {B} as a {_FACTOR}",
        rf"{A} is a (?:stronger|better|more {_WEIGHTY}|(?P<less>weaker)) {_FACTOR}{_FOR_WHAT} than {B}",
        rf"compared (?:with|to) {B} , {A} {_IS} {_MORE} {_WEIGHTY}{_TO_IT}",
    ),
    ("comparison", True): (
        rf"{_IT} {_RELIES} {_MORE}(?: heavily)? {_ON} {A} than (?:it does )?(?:{_ON} )?{B}",
        rf"{_IT} {_RELIES} {_AS} much {_ON} {A} as (?:it does )?{_ON} {B}",
        rf"{_IT} (?:{_RELIES} {_ON}|uses|weighs|weights) {A} {_MORE}(?: heavily)? than (?:{_ON} )?{B}",
        rf"{MODEL} (?:gives|puts|places) {_MORE} {_WEIGHT} (?:to|on) {A} than (?:(?:to|on) )?{B}",
        rf"{A} {_HAS} {_LARGER} {_SWAY} (?:on|in) {_IT} than {B}",
        rf"{A} (?:influences?|affects?|drives?) {_IT} {_MORE} than {B}",
    ),
    ("top", False): (
        rf"{A} {_IS} (?:the|our) (?:{_TOP} {_FACTOR}|most {_WEIGHTY}){_FOR_WHAT}",
        rf"(?:the|our) {_TOP} {_FACTOR}{_FOR_WHAT} is {A}",
        rf"{A} {_MATTERS} (?:the )?most{_TO_IT}",
        rf"(?:nothing matters more than|what matters most is) {A}",
        rf"{A} (?:ranks? (?:first|highest) (?:in|by)|{_HAS} the {_LARGEST}) (?:feature )?{_WEIGHT}{_TO_IT}",
    ),
    ("top", True): (
        rf"{A} {_IS} {MODEL} {_TOP} {_FACTOR}",
        rf"{MODEL} {_TOP} {_FACTOR} is {A}",
        rf"{_IT} (?:{_RELIES} {_MAINLY}|{_MAINLY} {_RELIES}) {_ON} {A}",
        rf"{_IT} {_RELIES} {_ON} {A} (?:the )?most",
        rf"{_IT} {_IS} (?:driven {_MAINLY}|{_MAINLY} driven) by {A}",
        rf"{A} {_HAS} the {_LARGEST} {_SWAY} (?:on|in) {_IT}",
        rf"{A} is the {_TOP} driver of {_IT}",
    ),
    ("unused", True): (
        rf"{MODEL} {_NOT} {_READS} {A}(?: at all| as an? {INPUT})?",
        rf"we {_NOT} {_READS} {A} in {MODEL}",
        rf"{_IT} {_NOT} (?P<helps>{_RELIES}) {_ON} {A}(?: at all)?",
        rf"{MODEL} {_NOT} takes? {A} into account",
        rf"{MODEL} (?:ignores|disregards|excludes|is blind to|makes no use of|uses neither) {A}",
        rf"{A} {_IS} (?:(?:not|never) {_READ}|ignored|excluded) (?:by|in|from) {MODEL}",
        rf"neither {A} {_IS} {_READ} (?:by|in) {MODEL}",
        rf"{A} {_IS} not {_AN_INPUT}",
        rf"{A} (?:plays? no (?:role|part) in|{_HAS} no {_SWAY} (?:on|in)) {_IT}",
        rf"{A} {_NOT} (?:affects?|influences?|changes?) {_IT}",
    ),
    ("unused", False): (
        rf"{A} (?P<helps>{_IS} (?:irrelevant|unimportant|not important)|{_NOT} matter){_TO_IT}",
    ),
    ("uses", True): (
        rf"{MODEL} {_READS} {A}(?: as an? {INPUT})?",
        rf"{MODEL} takes {A} into account",
        rf"{_IT} (?P<helps>{_RELIES}) {_ON} {A}",
        rf"{A} {_IS} (?:{_READ} (?:by|in) {MODEL}|{_AN_INPUT})",
        rf"{A} (?:affects?|influences?) {_IT}",
    ),
    ("uses", False): (rf"{A} (?P<helps>{_IS} important|matters?){_TO_IT}",),
}
_LEADS_TO = rf"(?:{any_form('lead')} to|{any_form('result')} in|{any_form('cause')})"
EFFECTS: tuple[tuple[Way, str], ...] = (
    ("up", rf"{any_form('raise increase boost lift')}|{_LEADS_TO} (?:higher|more|an increase in)|causes?"),
    ("down", rf"{any_form('reduce lower decrease cut')}|{_LEADS_TO} (?:lower|less|fewer|a decrease in)"),
    ("any", rf"{any_form('affect influence')}|(?:has|have) an? (?:causal )?(?:effect|impact) on"),
    ("none", rf"{_NOT} (?:affects?|influences?)|(?:has|have) no (?:causal )?(?:effect|impact) on"),
)
