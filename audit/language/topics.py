"""Signs of what a text asks about the model itself. Every function takes normalised text."""

from audit.language.vocabulary import (
    ADVERB,
    AUXILIARY,
    DECIDE,
    DETERMINER,
    GERUND,
    INFLUENCE,
    INPUT,
    MACHINE,
    METRIC,
    OUTPUT,
    PREDICT,
    QUALITY,
    RELY,
    SYSTEM,
    VERDICT,
    Rule,
    any_form,
    any_of,
    gap,
)

_LOOKALIKES = Rule(
    r"(?:test|exam|satisfaction|nps|csat|review|engagement|survey|promoter|pain|reading|maths?|safety) "
    r"(?:scores?|ratings?)",
    r"(?:business|staffing|hybrid|subscription|care|operating|franchise|working|delivery) models?",
    rf"new (?:\w+ )?{MACHINE}|scores? (?:on|in) the (?:\w+ )?(?:survey|test|exam)",
    r"(?:accurate|right|wrong|correct) (?:is it )?to (?:say|think|assume|claim|conclude)",
    r"(?:\w+ing|miss|beat|below|above|under) (?:its|the|their) forecast",
    r"(?:high|low) risk(?= (?:loan|patient|customer|account|client))",
    r"(?:order|picking|billing|inventory|stock|coding) accuracy",
)
_THE_MODEL = Rule(
    SYSTEM,
    OUTPUT,
    METRIC,
    rf"(?:the|this|your|our|that) (?:\w+ )?{MACHINE}",
    rf"(?:the|its|these|those) (?:risk |fraud )?{VERDICT}",
    r"predict\w*|flagg(?:ed|ing)|scored|classified|(?:high|low|medium|at) risk",
    r"(?:these|its|trust the|are the) (?:numbers|figures|results)",
)
# In "does it matter" and "is it the heat", the pronoun stands for nothing.
_PRONOUN = Rule(
    r"(?<!does )(?<!what did )it(?! (?:the|us|our|that) | (?:right|wrong|correct|true|good|bad) (?:that|to"
    r"|for) )",
    r"does it(?! matter)|its|this(?= (?:is|any|thing|accurate|reliable|use|rely))",
    r"(?:trust|believe|on|is) (?:this|these)(?= [,.?]|$)|this one|most of the work|slip through|used",
    r"ignored|taken into account",
)
_MODEL_ACTS = Rule(
    rf"(?:{SYSTEM}|{MACHINE}|it) (?:{ADVERB} )*(?:{RELY}|{PREDICT}"
    rf"|{any_form('look think give see notice base')})",
    rf"{SYSTEM} (?:importances?|inputs?|features?)",
)
_INPUT = Rule(INPUT)
_RELIANCE = Rule(
    rf"{RELY}|reliance|reliant|dependent|dependence|weightings?|importan(?:t|ce)|influential|sensitive",
    rf"emphasis|{INPUT}",
    rf"{any_form('look key pick draw focus base run hinge go latch fixate')}{gap(2)}(?:at|on|off|by|onto)",
    rf"{any_form('take factor feed go')}{gap(4)}into|{any_form('factor figure feature')} in|account of",
    r"attention",
    rf"{any_form('matter count care dominate')}(?! on)|{INFLUENCE}(?<!explain)|drivers?|factors?",
    r"kinds? of things?|heavy lifting|proxy",
    r"(?:role|part|effect|difference|bearing|say) (?:in|on|to|of|does)",
    r"(?:what|which) (?:data|information|info)",
    r"(?:know|knows|see|sees) (?:about|the|a|their|whether)|blind to|listens? to|(?:in|inside) the model",
    r"most of the work",
    rf"{any_form('notice penalise penalize')}|{OUTPUT} (?:change|vary)s? (?:with|by)|getting anything",
    rf"(?:higher|lower|better|worse) (?:{OUTPUT}|{VERDICT}) (?:to|for)",
)
_PERFORMANCE = Rule(
    METRIC,
    QUALITY,
    r"stacks? up|match\w* (?:what|up)|biased (?:high|low)|for nothing|keep working|fluke|luck|out of ten",
    r"be true",
    rf"(?:we|i|you|be|to) (?:{ADVERB} )*(?:rely|relied|depend|count|bank) (?:on|upon)",
    rf"how (?:often|many|much){gap(8)}(?:find|spot|detect|pick up|slip|real|really|actually|fail)\w*",
)
_SURE_OF_PERFORMANCE = Rule(
    METRIC,
    r"(?:it|model) (?:beats?|outperforms?|(?:any )?better than)|wrong|errors?|mistakes?|trust\w*|reliab\w+",
    r"how (?:good|well|close|far off)|perform\w*",
    rf"(?:we|i|you|be|to) (?:{ADVERB} )*(?:rely|relied|depend|count|bank) (?:on|upon)",
)
_TERSE_PERFORMANCE = Rule(
    r"^(?:\w+ ){0,3}(?:errors?|performance|reliability|reliable|any good|far off)(?: \w+)?(?= \?|$)",
    r"(?:typical|average|mean|median|usual|the) (?:error|miss|misses)",
)

_NOT_ONE_CASE = any_of(
    f"{SYSTEM} {MACHINE} {AUXILIARY} year quarter month week time season spring summer winter autumn "
    "report audit data top last first next past by of to in since than about over under at and or the"
)
# "Order 19", "this claim", "her".
_ONE_CASE = Rule(
    rf"(?!{_NOT_ONE_CASE} )[a-z]+ (?:[a-z]{{0,4}}\d\w*)(?! percent| days| weeks| months| years| minutes)"
    rf"(?<! q\d)",
    rf"(?:this|my|(?:for|on|did|was|is|to|about|\w+ed) that) (?!{_NOT_ONE_CASE}\b)\w+",
    rf"(?:{INFLUENCE}|behind) (?!{DETERMINER} |risk |{SYSTEM} )\w+ (?:score|rating|estimate)",
    r"he|she|him|her|his|mr|mrs|ms|dr|(?:was|am|did) i",
    r"(?:our|the) (?:biggest|largest|best|top|newest) \w+[^s ]|yesterday|today|tomorrow|particular|specific",
    r"individual|(?:one|a) (?:of our|single)",
)
_A_RESULT = Rule(
    PREDICT,
    DECIDE,
    OUTPUT,
    VERDICT,
    SYSTEM,
    r"turn(?:ed)? (?:\w+ )?down|risky?|band|tier|shortlist\w*|thresh\w+|cut ?off",
    rf"(?:it|{MACHINE}) (?:{any_form('say think give put call expect show arrive reach get')})",
    r"(?:come|came|comes) (?:out|back|up) (?:as|at|so)",
    r"(?:show\w*|marked|is|went) (?:as )?(?:red|amber|green)|counted against",
)
_GIVEN_A_RESULT = Rule(
    rf"(?:{SYSTEM}|{MACHINE}|it) (?:{PREDICT}|{DECIDE}|{any_form('give put say think')})",
    rf"(?:was|is|get|got){gap(4)}(?:flagged|scored|rated|ranked|predicted|classified|shortlisted|marked"
    rf"|labell?ed|given|estimated|valued)",
    rf"(?:the|its) (?:\w+ )?(?:{OUTPUT}|{VERDICT}) (?:for|on|of) \w+",
    rf"(?:get|got|given|receive|received) (?:such )?an? (?:\w+ ){{0,2}}(?:{OUTPUT}|{VERDICT})",
)
_ONE_RESULT = Rule(
    rf"what (?:made|led|caused) (?:it|the {SYSTEM}|the {MACHINE}) (?:to )?(?:{PREDICT}|{DECIDE}|think|say"
    rf"|give)"
)
_AN_ASIDE = Rule(r"(?<=\w )(?:after|despite|although|even though|when|while)[^,.?]*")
_BEYOND_THE_WHOLE = Rule(
    r"will|would|next|future|still|since|than (?:our|the old|what|last)|each|every|per|equally|old|previous",
    rf"(?:for|among|across|at|in|on|with|during) (?!average|general|all|total|plain|practice|it|this|these"
    rf"|{GERUND}"
    rf"|(?:the|its) (?:{SYSTEM}|{OUTPUT}))\w+",
)
_MANY_CASES = Rule(
    r"(?:why|come) (?:are|were|do)|so (?:many|much|often|heavily)|overall|in general|generally|always|across"
)
_SEEKS_ACCOUNT = Rule(
    rf"{INFLUENCE}|behind|(?:walk|talk|take) (?:me|us) through|break\w* (?:\w+ )?down|breakdown|justify",
    r"rationale|basis|grounds",
    rf"how (?:it|the \w+) {any_form('reach arrive get come decide')}|based on what",
    r"what did (?:it|the \w+) (?:see|spot|notice|find)",
    rf"(?:that|what) got (?:\w+ ){{1,2}}(?:{DECIDE}|{PREDICT})",
    rf"(?:what|which){gap(3)}(?:made|makes|making|led|pushed|pushing|pulled|pulling|put|puts|tipped|dragged"
    rf"|dragging|went into|counted)",
    r"(?:arrive|arrived|it get|end up|ended up|come up|came up|land|landed) (?:at|with|on|to)",
    r"(?:come|came|coming) from|how did|factors?",
    r"what (?:is|was) (?:it )?(?:about|going on|up with|the story)|worked out|calculated|understand",
)


def without_lookalikes(text: str) -> str:
    """Blank the phrases, such as "exam scores", that only sound like the model or its results."""
    return _LOOKALIKES.pattern.sub("outcome", text)


def names_the_model(text: str) -> bool:
    return _THE_MODEL(text)


def has_the_model_as_subject(text: str) -> bool:
    return _MODEL_ACTS(text)


def may_mean_the_model(text: str) -> bool:
    """Whether it has only "it", a word such as "inputs", or a bare word for accuracy to go by."""
    return _PRONOUN(text) or _INPUT(text) or _TERSE_PERFORMANCE(text)


def about_one_case(text: str, asks_why: bool) -> bool:
    """Whether it seeks an account of the result that one case was given."""
    main = _AN_ASIDE.pattern.sub("", text)
    if asks_why and _GIVEN_A_RESULT(main) and not _MANY_CASES(text):
        return True
    if _ONE_RESULT(text):
        return True
    return (asks_why or _SEEKS_ACCOUNT(text)) and _ONE_CASE(text) and _A_RESULT(main)


def about_reliance(text: str) -> bool:
    return _RELIANCE(text) and not _SURE_OF_PERFORMANCE(text)


def about_performance(text: str) -> bool:
    return _PERFORMANCE(text)


def goes_beyond_the_whole(text: str) -> bool:
    """Whether it may ask about some of the cases, another time or a rival, and not the overall figure."""
    return _BEYOND_THE_WHOLE(text)
