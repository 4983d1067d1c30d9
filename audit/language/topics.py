"""Signs of what a text asks about the model itself. Every function takes normalised text."""

from audit.language.vocabulary import (
    ADVERB,
    BAND,
    DECIDE,
    GERUND,
    HEED,
    INFLUENCE,
    INPUT,
    MACHINE,
    METRIC,
    MODIFIER,
    OUTPUT,
    PREDICT,
    QUALITY,
    RELY,
    SYSTEM,
    THE_MODEL,
    TIP,
    VERDICT,
    Rule,
    any_form,
    gap,
)

_LOOKALIKES = Rule(
    r"(?:test|exam|satisfaction|nps|csat|review|engagement|survey|promoter|pain|reading|maths?|safety) "
    r"(?:scores?|ratings?)",
    r"(?:business|hybrid|operating|franchise|working"
    r"|(?:our|new|a) (?:staffing|subscription|care|delivery)) models?",
    rf"(?<=s )(?:{PREDICT} by {THE_MODEL}|(?:that |who )?{THE_MODEL} (?:flags|flagged))",
    rf"(?:rating|rejection|refusal) of our|(?:fire|smoke|burglar) alarms?|{OUTPUT} miss",
    r"decisions? to|(?:poor|good|bad|star|guest|customer|online) ratings",
    rf"new (?:\w+ )?{MACHINE}|scores? (?:on|in) the (?:\w+ )?(?:survey|test|exam)",
    r"(?:accurate|right|wrong|correct) (?:is it )?to (?:say|think|assume|claim|conclude)",
    r"(?:\w+ing|miss|beat|below|above|under) (?:its|the|their) forecast",
    # In "why did this flagged customer leave?" the result only picks out whom the question is about.
    rf"(?:(?<=this )|(?<=that )|(?<=the )|(?<=our )|(?<=do ))(?:flagged|(?:high|low|at) risk"
    rf"|top (?:rated|ranked))"
    rf"(?= (?!{OUTPUT}|{VERDICT}|{BAND}|group|ones){MODIFIER})",
    r"(?:order|picking|billing|inventory|stock|coding) accuracy",
)
_REWORDED = (
    (_LOOKALIKES, "outcome"),
    # In "why did she ignore the alert?" someone does something to the result, and that is what is asked
    # about.
    (
        Rule(
            rf"(why (?:did|does|do) (?!it |{THE_MODEL} ){MODIFIER}{{2,4}})(?<!get )(?<!receive )(?<!have )"
            rf"(?<!earn )(?<!trigger )(?<!off )(?:the|its|our) (?:{OUTPUT}|{VERDICT}|{SYSTEM})"
        ),
        r"\1outcome",
    ),
    (Rule("would (?:like|love|appreciate)"), "want"),
    (Rule(r"(?:ask|asks|asking|know|check|wonder|wondering) if(?! we | i )"), "know whether"),
    (Rule(rf"(?<=we are )(?:{HEED})"), "planning"),
    (Rule("what gives"), "why"),
)
_THE_MODEL = Rule(
    SYSTEM,
    OUTPUT,
    METRIC,
    rf"(?:the|this|your|our|that) (?:\w+ )?{MACHINE}|the {MODIFIER}{{2}}tool",
    rf"(?:the|its|these|those) (?:{MODIFIER}{{1,2}}(?!decision))?{VERDICT}",
    r"(?:wrongly|falsely|incorrectly|mistakenly) (?:tagged|blocked|declined|rejected|labell?ed|marked)",
    r"predict\w*|detection|weightings?|flagg(?:ed|ing)|scored|classified|(?:high|low|medium|at) risk",
    r"(?:these|its|(?:trust|believe|are) the) (?:numbers|figures|results)",
)
# In "does it matter" and "is it the heat", the pronoun stands for nothing.
_PRONOUN = Rule(
    r"(?<!does )(?<!what did )it(?! is an? )(?! (?:the|us|our|that) "
    r"| (?:right|wrong|correct|true|good|bad) (?:that|to"
    r"|for) )",
    r"its (?:\w+ )?(?:errors?|mistakes|misses|calls|performance|record|reliance|answers|guesses|choices)",
    r"does it(?! matter)|this(?= (?:is|any|thing|accurate|reliable|use|rely))",
    r"(?:trust|believe|on|is) (?:this|these)(?= [,.?]|$)|this one|most of the work|slip through|used",
    r"ignored|taken into account",
)
_MODEL_ACTS = Rule(
    rf"(?:{SYSTEM}|{MACHINE}|it) (?:{ADVERB} )*(?:{HEED}|{PREDICT}"
    rf"|{any_form('look think give see notice base')})",
    rf"{SYSTEM} (?:importances?|inputs?|features?)",
)
_INPUT = Rule(INPUT)
_RELIANCE = Rule(
    rf"{RELY}|(?:{SYSTEM}|{MACHINE}|{OUTPUT}|{VERDICT}|it) (?:{ADVERB} |is |most )*{HEED}",
    r"reliance|reliant|dependent|dependence|weightings?|importan(?:t|ce)|influential|sensitive",
    rf"emphasis|{INPUT}",
    rf"{any_form('look key pick draw focus base run hinge go latch fixate')}{gap(2)}(?:at|on|off|by|onto)",
    rf"{any_form('take factor feed go')}{gap(4)}into|{any_form('factor figure feature')} in|account of",
    r"attention",
    rf"{any_form('matter count care dominate')}(?! on)|{INFLUENCE}(?<!explain)|factors?",
    r"drivers? (?:of|behind|in)|(?:main|key|top|biggest|model|score) drivers?",
    rf"(?:{SYSTEM}|{OUTPUT}|it) (?:tick|treats?|needs?|{ADVERB} needs?)|{TIP} (?:the|its) (?:\w+ )?{OUTPUT}",
    # What the result is made of.
    rf"ingredients?|components?|made (?:up )?of|(?:baked|built|rolled) into|(?:part|out) of {THE_MODEL}",
    rf"{any_form('include contain incorporate outweigh reflect')}|{OUTPUT} comes? from"
    rf"|is{gap(5)}(?:all just|(?:more|all|mostly) about)",
    r"kinds? of things?|stand in|heavy lifting|proxy",
    r"(?:role|part|effect|difference|bearing|say) (?:in|on|to|of|does)",
    r"(?:what|which) (?:data|information|info)",
    r"(?:know|knows|see|sees) (?:about|the|a|their|whether)|blind to|listens? to"
    r"|(?:in|inside) the (?:\w+ )?model",
    r"most of the work",
    rf"{any_form('notice penalise penalize')}|{OUTPUT} (?:change|vary)s? (?:with|by)|getting anything",
    rf"(?:higher|lower|better|worse) (?:{OUTPUT}|{VERDICT}) (?:to|for|from)",
    rf"(?:{OUTPUT}|{SYSTEM}) (?:just|only|basically|simply|really just) an?",
)
_PERFORMANCE = Rule(
    METRIC,
    QUALITY,
    # "Good customers" says nothing of the model.
    rf"(?:good|bad|poor)(?! (?!enough|{OUTPUT}|{SYSTEM}|job|\w+ly){MODIFIER})|tell{gap(3)}from"
    rf"|let\w*{gap(2)}through",
    rf"(?:can|could|able to){gap(5)}(?:spot|detect|predict|identify|distinguish|separate|foresee)"
    rf"|falls? (?:over|apart|down)",
    rf"(?:how many|what (?:share|proportion|fraction|percent\w*)){gap(8)}(?:does|did) (?:it|{THE_MODEL}"
    rf"|the \w+ {MACHINE}) (?:{ADVERB} )*(?:{PREDICT}|{DECIDE}|pass|clear|identify)",
    r"it flags.* how many|turns? out|any good",
    r"stacks? up|match\w* (?:what|up)|biased (?:high|low)|for nothing|keep working|fluke|luck|out of ten",
    rf"be true|how (?:did|does|do) (?:it|the{gap(2)}{SYSTEM}) (?:do|fare)",
    rf"(?:when|if) (?:it|the {SYSTEM}) (?:says|predicts|flags){gap(10)}(?:actually|really)",
    rf"(?:we|i|you|be|to) (?:{ADVERB} )*(?:rely|relied|depend|count|bank) (?:on|upon)",
    rf"(?:how (?:often|many|much)|what (?:share|proportion|fraction|percent\w*)){gap(8)}"
    r"(?:find|spot|detect|pick up|slip|real|really|actually|fail|and then|turn out)\w*",
)
_SURE_OF_PERFORMANCE = Rule(
    METRIC,
    r"(?:it|model) (?:beats?|outperforms?|(?:any )?better than)|any use|wrong|errors?|mistakes?|trust\w*"
    r"|reliab\w+",
    r"how (?:good|well|close|far off)|as (?:good|well)|perform\w*|(?:over|under) ?(?:estimat|predict)\w*",
    rf"(?:we|i|you|be|to) (?:{ADVERB} )*(?:rely|relied|depend|count|bank) (?:on|upon)",
)
_TERSE_PERFORMANCE = Rule(
    r"(?:your|the) (?:testing|validation)|(?:get|are) (?:labell?ed|marked|tagged)",
    r"(?:has|is|does) performance|(?:simple|plain|naive) (?:average|rule|guess)|its top",
    r"^(?:\w+ ){0,3}(?:errors?|performance|reliability|reliable|any good|far off)(?: \w+)?(?= \?|$)",
    r"(?:typical|average|mean|median|usual|the) (?:error|miss|misses)|(?<!our )error rates?",
)

_SEEKS_A_SOURCE = Rule(r"what (?:made|makes|(?:is|was|lies) behind)")
_BEYOND_THE_WHOLE = Rule(
    r"will|would|next|future|still|since|than (?:our|the old|what|last)|each|every|per|equally|old|previous",
    rf"(?:for|among|across|at|in|on|with|during) (?!average|general|all|total|plain|practice|it|this|these"
    rf"|{GERUND}"
    rf"|(?:the|its) (?:{SYSTEM}|{OUTPUT}))\w+",
)


def without_lookalikes(text: str) -> str:
    """Reword what only sounds like a sign, such as "exam scores" and "would like"."""
    for phrase, plainly in _REWORDED:
        text = phrase.pattern.sub(plainly, text)
    return text


def names_the_model(text: str) -> bool:
    return _THE_MODEL(text)


def has_the_model_as_subject(text: str) -> bool:
    return _MODEL_ACTS(text)


def may_mean_the_model(text: str) -> bool:
    """Whether it has only "it", a word such as "inputs", or a bare word for accuracy to go by."""
    return _PRONOUN(text) or _INPUT(text) or _TERSE_PERFORMANCE(text)


def about_reliance(text: str) -> bool:
    return _RELIANCE(text) and not _SURE_OF_PERFORMANCE(text)


def about_performance(text: str) -> bool:
    return _PERFORMANCE(text) and not _SEEKS_A_SOURCE(text)


def goes_beyond_the_whole(text: str) -> bool:
    """Whether it may ask about some of the cases, another time or a rival, and not the overall figure."""
    return _BEYOND_THE_WHOLE(text)
