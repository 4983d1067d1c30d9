"""Signs that a text seeks an account of one case's result. Every function takes normalised text.

Three things must meet: a request for reasons, the model's result as the thing to be explained, and
one definite case. Without the second, "why did this customer leave?" would be answered.
"""

from audit.language.vocabulary import (
    ADVERB,
    AUXILIARY,
    BAND,
    DECIDE,
    DETERMINER,
    DRIFT,
    HEED,
    INFLUENCE,
    INPUT,
    ITS_RESULT,
    MACHINE,
    MODIFIER,
    MOVE,
    OUTPUT,
    PREDICT,
    PREPOSITION,
    SYSTEM,
    THE_MODEL,
    TIP,
    VERDICT,
    Rule,
    any_form,
    any_of,
    gap,
)

_NOT_A_CASE = any_of(
    "year quarter month week time season spring summer winter autumn report audit data top last first next "
    "past since than and or the it"
)
_NOT_ONE_CASE = rf"(?:{SYSTEM}|{MACHINE}|{AUXILIARY}|{PREPOSITION}|{_NOT_A_CASE})"
# "Order 19", "this claim", "her".
_ONE_CASE = Rule(
    rf"(?!{_NOT_ONE_CASE} )[a-z]+ (?:[a-z]{{0,4}}\d\w*)(?! percent| days| weeks| months| years| minutes)"
    rf"(?<! q\d)|[a-z]+\d\d\w*",
    rf"(?:this|my|(?:for|on|did|was|is|to|about|\w+ed) that) (?!{_NOT_ONE_CASE}\b)\w+",
    rf"(?:{INFLUENCE}|behind) (?!{DETERMINER} |risk |{SYSTEM} )\w+ (?:score|rating|estimate)",
    r"he|she|him|her|his|mr|mrs|ms|dr|(?:was|am|did) i",
    r"(?:our|the) (?:biggest|largest|best|top|newest) \w+[^s ]|yesterday|today|tomorrow|tonight|last night",
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|particular|specific|individual|(?:one|a) (?:of our|single)",
    # A result is of one case if it has a value, or an owner: "the score on the Hill mortgage".
    rf"(?:in|for|behind|to) (?!{DETERMINER} |risk |{_NOT_ONE_CASE} )\w+ (?:\w+ )?(?:score|rating|ranking"
    rf"|flag)",
    rf"the (?!{SYSTEM} )\w+ (?:account|claim|application|order|property|file|renewal|loan|job|project"
    rf"|contract|policy|shipment)",
    rf"(?:{OUTPUT}|{VERDICT})(?<!s) (?:for|on|of) (?:the|this|that|\d+)",
    rf"(?:\d+|day|hour|minute|week) (?:\w+ ){{0,2}}(?:{OUTPUT}|{VERDICT})(?<!s)",
)
_OPINES = any_form("say think reckon believe consider give put call expect show assign suggest recommend")
_JUDGES = rf"(?:{PREDICT}|{DECIDE}|{_OPINES})"
_REACHES = any_form("arrive reach get come land end decide")
_SUBJECT = rf"(?:it|{SYSTEM}|{MACHINE}) (?:{AUXILIARY} |{ADVERB} )*"
_A_RESULT = Rule(
    # People reject and decline things too, so these count only in the passive or with the model as subject.
    rf"{DECIDE}(?<=ed)(?! {DETERMINER} )|(?:into|to a|the) decline(?! in)",
    rf"{PREDICT}|{OUTPUT}|{VERDICT}|{SYSTEM}|{BAND}",
    rf"{_SUBJECT}(?:{_JUDGES}|{any_form('arrive reach get see')})",
    r"turn(?:ed)? (?:\w+ )?down|risky?|shortlisted|(?:come|came|comes) (?:out|back|up) (?:as|at|so)",
    r"(?:show\w*|listed|down|held) as",
    r"(?:show\w*|marked|is|went) (?:as )?(?:red|amber|green)|counted against|its reasoning"
    r"|(?:inputs?|features?) mattered",
)
_GIVEN_A_RESULT = Rule(
    rf"why {AUXILIARY} {MODIFIER}{{1,4}}(?:score|rating)(?= (?:{MOVE}|{DRIFT}|change|go|so)\b)",
    rf"why {AUXILIARY} (?:the|its) (?:predicted|estimated|forecast|expected)",
    rf"{THE_MODEL} (?:have|has|got){gap(3)}(?:down|as)",
    rf"{_SUBJECT}{_JUDGES}",
    rf"(?:was|is|get|got|been){gap(4)}(?:flagged|scored|rated|ranked|predicted|classified|shortlisted|marked"
    rf"|labell?ed|given|estimated|valued|graded|tagged|classed)",
    rf"(?:the|its) (?:\w+ )?(?:{OUTPUT}|{VERDICT}|quote) (?:for|on|of) \w+",
    rf"(?:{PREDICT}|{DECIDE}) by {THE_MODEL}|why (?:the|such an?) (?:\w+ ){{0,2}}(?:{OUTPUT}"
    rf"|{VERDICT})(?<!s)",
    rf"(?:get|got|given|receive|received) (?:such )?an? (?:\w+ ){{0,2}}(?:{OUTPUT}|{VERDICT})",
)
# The model's habits are told in the present tense. What it did once, it did to one case.
_ONE_RESULT = Rule(
    rf"(?:made|led|caused|prompted) (?:it|{THE_MODEL}) (?:to )?{_JUDGES}",
    rf"how (?:did )?(?:it|{THE_MODEL}) {_REACHES}(?: up)? (?:at|with|to)",
    rf"what (?:got|put|landed){gap(6)}(?:(?:{PREDICT}|{DECIDE})(?<=ed)|(?:in|into|on) the{gap(4)}{BAND}"
    rf"|at (?:the top|the bottom|no \d+|number \d+))",
    rf"(?:drove|tipped|tripped|pushed|pulled|dragged|swung|sank|raised|lowered|triggered|set off"
    rf"|led to) {ITS_RESULT}(?<!s)(?<!model)",
    rf"how (?:did )?(?:it|{THE_MODEL}) (?:{PREDICT}|{DECIDE})(?<=ed)",
)
_SEEKS_ACCOUNT = Rule(
    rf"{INFLUENCE}|{TIP}(?<!change)(?<!changed)|{any_form('bring give weigh')}|behind|based on|responsible"
    rf"|contributions?|went into|count(?:ed)? (?:against|for)|counted",
    r"(?:walk|talk|take) (?:me|us) through|break\w* (?:\w+ )?down|breakdown|justify|justification|unpack",
    r"rationale|reasoning|logic|basis|grounds|factors?|worked out|calculated|understand",
    rf"how (?:it|{THE_MODEL}) {_REACHES}|{_REACHES}(?: up)? (?:at|with|on|to|from)|how did",
    rf"(?:what|which){gap(5)}(?:is|was|does|did|has) {THE_MODEL}|what {THE_MODEL} (?:saw|found)"
    rf"|what{gap(3)}it (?:{HEED}|{any_form('see spot find')})",
    rf"(?:{INPUT}|things?) {any_form('matter count')}",
    rf"got (?:him|her|them|it) {ITS_RESULT}|got (?:\w+ ){{1,2}}(?:{DECIDE}|{PREDICT})(?<=ed)|it going on",
    r"what (?:is|was) (?:it )?(?:about|going on|up with|the story)",
)
_AN_ASIDE = Rule(
    r"(?<=\w )(?:after|despite|although|even though|when|while|(?<!up )with (?:such )?an?|who|whose)\b[^,.?]*"
)
_MANY_CASES = Rule(
    r"(?:why|come) (?:are|were|do)|so (?:many|much|often|heavily)|overall|in general|generally|always|across"
)
# "What is the model seeing?" and "What dragged it there?" lean on the sentence before.
_POINTS_BACK = Rule(
    rf"{SYSTEM}|{OUTPUT}|inputs?|features?|{_SUBJECT}(?:{_JUDGES}|going on|seeing|{HEED})|it {DECIDE}"
)


def tells_of_a_result(text: str) -> bool:
    """Whether the model's result is in the main clause, and so may be what is to be explained."""
    return _A_RESULT(_AN_ASIDE.pattern.sub("", text))


def about_one_case(text: str, asks_why: bool, setting: str = "") -> bool:
    """Whether it seeks an account of the result that one case was given. `setting` may name the case."""
    main = _AN_ASIDE.pattern.sub("", text)
    if _ONE_RESULT(text) or (asks_why and _GIVEN_A_RESULT(main) and not _MANY_CASES(text)):
        return True
    if not (asks_why or _SEEKS_ACCOUNT(text)):
        return False
    if _ONE_CASE(text):
        return tells_of_a_result(text)
    return _POINTS_BACK(main) and _ONE_CASE(setting) and _A_RESULT(setting)
