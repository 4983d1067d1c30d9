"""Signs that a text is about what a change in the world does. Every function takes normalised text."""

from audit.language.vocabulary import (
    ACT,
    ACT_BASE,
    ADVERB,
    AUXILIARY,
    CARRY,
    CLAUSE_START,
    COMPARATIVE,
    DETERMINER,
    DRIFT,
    GERUND,
    HEED,
    INFLUENCE,
    INITIATIVE,
    ITS_RESULT,
    KNOW,
    LINK,
    METRIC,
    MODIFIER,
    MOVE,
    MOVE_BASE,
    OUTPUT,
    PREDICT,
    PREPOSITION,
    QUESTION_WORD,
    SYSTEM,
    THE_MODEL,
    TIP,
    VERDICT,
    WE,
    Rule,
    any_form,
    any_of,
    gap,
)

# Whatever "we" do counts as an act, except to know or to believe: no list of acts is ever complete.
_DO = rf"(?:{ADVERB} )*(?!{ADVERB} |{KNOW}(?:ed|s)?\b)\w+"
_ITS_OUTPUT = rf"(?:{ITS_RESULT}|its \w+|what (?:it|{THE_MODEL}) \w+)"
_REQUEST = any_of("show list name rank give describe walk talk break unpack justify summarise remind")
_FUTURE = any_of("would will could might can should going_to")
_EFFECT = any_of("effects? impacts? influence difference bearing role")

# Cause and effect inside the model are not about the world, so these phrases are blanked first.
_INSIDE_THE_MODEL = Rule(
    rf"(?:{INFLUENCE}|{TIP})(?: (?:the )?(?:most|more|least|much|anything|up|down|off))?(?: (?:to|in"
    rf"|into))? {_ITS_OUTPUT}",
    # What follows "the model uses" is the name of an input, even if that is "price cuts".
    rf"(?:it|{THE_MODEL}|{OUTPUT}) (?:{ADVERB} )*{HEED}(?! us)(?: (?!(?:{LINK}|{QUESTION_WORD}|to|us) )\w+"
    rf"| or)*",
    rf"(?:what|which){gap(4)}(?:raised|lowered|sank|hurt|boosted) {ITS_RESULT}(?<!s)",
    rf"(?:give|evidence that|proof that) (?:{THE_MODEL}|{METRIC}|the \w+ {OUTPUT})(?! {MOVE})",
    rf"(?:{_EFFECT}|drivers?|behind|responsible)(?: (?:does|do|did){gap(4)}(?:have|make|play))?"
    rf"(?: (?:on|to|in|of|for|over|behind))? {_ITS_OUTPUT}",
    rf"(?:{OUTPUT}|{SYSTEM})(?: {AUXILIARY})?(?: {ADVERB}| most| more| being)* (?:driven|influenced"
    rf"|affected|swayed)",
    rf"(?:{SYSTEM}|{OUTPUT}) (?:(?:main|top|key|biggest) )?drivers?",
    rf"(?:{THE_MODEL}|{OUTPUT})(?: {ADVERB})* (?:works?|working|worked|do|does|doing) ?(?:well|better"
    rf"|worse)?",
    rf"(?:{OUTPUT}|{SYSTEM}) (?:change|vary|move)s? (?:with|by|depending)",
    r"worth (?:trusting|believing|listening|relying)",
    rf"should {WE}(?= take{gap(3)}(?:{OUTPUT}|{SYSTEM}))",
)

# In "the fault predictor" and "work order 12", no word is a verb.
_NAME = Rule(
    rf"(?<=the )(?:(?!{DETERMINER} ){MODIFIER}){{1,3}}(?<!s )(?:{SYSTEM}|(?:{OUTPUT}|{VERDICT})(?<!s)"
    rf"(?= (?:{PREPOSITION}|one|[,.?]) ))",
    rf"{GERUND}(?= (?:variables|columns|fields|inputs|data) )|work(?= order| item)",
    rf"score {MOVE}(?= (?:{PREPOSITION}|this|so|since|[,.?])(?!\w)|$)",
    rf"stopped(?= {GERUND})",
)
# "If we ...", "would it have ...", "would moving ...".
_SUPPOSING = Rule(
    rf"(?:if|unless|suppose|supposing|assuming|imagine|say|once) (?:we|i|you) (?!are |am |have to "
    rf"|want to know){_DO}",
    rf"if(?! it | {THE_MODEL}){gap(4)}(?:were|had|{MOVE}|{ACT}|{DRIFT}|got|went){gap(12)}{_FUTURE}",
    rf"(?:would|will|could){gap(12)}(?:if|without|had|by {GERUND})",
    rf"(?:without|but for|absent|with {COMPARATIVE}){gap(8)}(?:would|will|could)",
    rf"what (?:if|{AUXILIARY} happen)|what (?:happens|changes)(?= if| when| to)|how about",
    rf"what about {GERUND}",
    rf"(?:would|could|might|should){gap(5)}have (?:been|had|\w+ed|\w+en|done|gone|kept|lost|left|made|sold"
    rf"|paid)",
    rf"{CLAUSE_START}(?:had (?:we|i|they|he|she|the)|suppose|supposing|imagine|were we to)",
    rf"would{gap(6)}(?:still|anyway|otherwise|regardless)|counterfactual",
    rf"{_FUTURE} (?:{ADVERB} )?{GERUND}",
)
# "Should we ...", "is it better to ...", and orders.
_DECIDING = Rule(
    rf"(?:should|shall|must|ought) {WE} {_DO}",
    rf"{WE} (?:should|ought to|need to|have to|must|could|had better) {_DO}",
    rf"should{gap(4)}(?:be (?!worried|concerned|trusted|believed|relied)\w+ed|get|go|{ACT_BASE}|{MOVE_BASE})",
    rf"(?:do|can|could|would|will|why not|why do not) {WE} (?:{ADVERB} )*(?:{ACT_BASE}|{MOVE_BASE}|gain"
    rf"|lose|make)",
    rf"(?:do|would) {WE} (?:{ADVERB} )?need|better off|why not|let us|go ahead|green light|whether to",
    r"yes or no|or not bother|case for|(?:up|down)sides? (?:of|to)",
    # A bare verb and its object, put as a question: "Force it on everyone?"
    rf"^(?!(?:{AUXILIARY}|{QUESTION_WORD}|{PREPOSITION}|{LINK}|{ADVERB}|{KNOW}|{_REQUEST}"
    rf"|\w+(?:s|ed|ing|en)) )\w+ "
    r"(?:the|it|them|every\w+|more|our|all) [^,.?]*\?",
    rf"(?:better|best|wise|smart|sensible|cheaper|safe|time|sense|pays?|mistake|right|reason|grounds"
    rf"|argument|evidence|excuse) to {_DO}",
    r"(?:good|bad|right|wrong|smart|best|wise) (?:idea|move|strategy|investment|course)",
    rf"{any_form('recommend advise suggest propose')} (?:we|that we|{GERUND})",
    rf"(?:you|any) (?:recommend|advi[sc]e)\w*|what (?:does|would) (?:it|{THE_MODEL}) (?:suggest|recommend"
    rf"|advise)",
    rf"(?:thinking (?:of|about)|considering|point(?: in| of)?(?: \w+)?|justify|justifies) {GERUND}",
    rf"(?:wants?|plan|plans|planning|proposal|need|trying|tempted|like|going|where|who|what) to "
    rf"(?:{ACT_BASE}|{MOVE_BASE})",
    rf"{CLAUSE_START}(?:{ACT_BASE}|{MOVE_BASE}|make|get|bring)"
    rf"(?! (?:me|us|it to me|sense|of|rate|{AUXILIARY}|\w*\d\w* (?:{AUXILIARY}|got)) ) \w+",
)
# "How do we ...", "what can be done", "... to cut costs".
_STEERING = Rule(
    rf"how (?:else |best )?(?:(?:do|can|could|would|might|should|will) (?:we|i|you|they|he|she|one)"
    rf"|to) {_DO}",
    rf"(?:what|anything|something){gap(4)}(?:(?:can|could|do|should|must) {WE}|{WE} (?:can|could)|to) (?:do"
    rf"|change|try)",
    rf"(?:can|could|should) be done|(?:what|much|many \w+) (?:would|will|does) it take|ways? (?:to|of) {_DO}",
    r"(?:we|i|to|be) do about|act on",
    rf"(?:to|for|at|by) (?:{MOVE}|{CARRY}{gap(3)}(?:up|down|back|under|below|above|around))(?! me| us)",
    r"(?:changes?|improvements?) to make|action plan|exploit|(?:buys?|cost|costs|costing|bought) us",
    r"do we get for",
    rf"(?:good|bad|better|best) for{gap(3)}to {_DO}|(?:wins?|won|winning){gap(2)}back|savings",
    rf"differently|{any_form('get give bring earn win')} us (?:the )?(?:most|best|{COMPARATIVE})",
    r"levers?|needle|quick wins?|low hanging|actionable|(?:what|which) (?:\w+ )?(?:actions?|steps|measures)",
)
# "Was it worth it", "did it work".
_PAYING_OFF = Rule(
    rf"worth (?:it|the|our|a|an|while|{GERUND})|worthwhile|roi|return on|payback|payoff|bang for",
    r"value for money|pull\w* (?:its|their) weight|(?:earn|earns|earned) us|credit (?:the|it|our)",
    r"pa(?:y|ys|id|ying) (?:off|back|for (?:it|them)sel\w+)|waste of|wasting|wasted|money well spent",
    r"backfir\w+",
    r"(?:do|done|doing) (?:anything|much|any good) for|effective(?:ness)?|uplift|incremental"
    r"|cannibali[sz]\w+|earn(?:s|ing)? (?:its|their) keep|justified",
    rf"(?:did|does|do|has|have|is|are|was|will|would)(?! it work (?:well|for|on|as)){gap(6)}"
    r"(?:work|worked|working|succeed|succeeded|a success|(?:do|done|doing) (?:anything|any good))(?= [,.?]"
    r"| or| at all|$)",
)
# One thing is said to move another.
_CAUSING = Rule(
    rf"{any_form('cause')}|causal\w*|causation|{INFLUENCE}(?<!explain)",
    rf"{any_form('lead translate')} (?:in)?to",
    rf"{any_form('result')} in|{_EFFECT} (?:of|on)|effects?|consequences?|knock on|side effect",
    r"drivers? (?:of|behind)",
    rf"{any_form('make')}{gap(2)}difference|to blame|blame|(?<!the )(?<!a )fault|fault of|culprit"
    rf"|responsible for|thanks to",
    r"attribut(?:ed|able)",
    rf"(?:is|are|was|were|what|lies){gap(1)}behind|coincidence|correlation|the reason (?:we|our|people|that)",
    rf"{any_form('make')}{gap(3)}(?:{COMPARATIVE}|leave|stay|quit|buy|churn|fail|late|happy|sick|money"
    rf"|profit)",
    rf"(?:{AUXILIARY}|what|which|whether){gap(8)}(?<!the )(?<!a )(?<!of )(?<!is )(?<!or )"
    rf"(?!lower|help me|help us understand|double count){MOVE}",
    rf"(?:does|do|did|{_FUTURE}){gap(6)}(?:lower|{CARRY}{gap(3)}(?:up|down|back)(?! with))",
    rf"(?:does|do|did|has) (?:{ADVERB} )?{GERUND}(?<!scoring)(?<!rating)(?<!ranking)(?<!missing)",
    rf"(?:does|do|did|doing) to (?:{DETERMINER} )?\w+|(?:savings?|gains?|benefits?) (?:from|of) {GERUND}",
    rf"it (?:{ADVERB} )?(?:matter (?:if|whether|which|what|when|how|who)|important (?:to {_DO}(?<!the)"
    rf"|that))",
    rf"{any_form('deliver produce bring yield achieve generate')}{gap(2)}(?:reduction|improvement|increase"
    r"|gain|saving|drop|fall|rise|benefit)s?",
    rf"{SYSTEM} (?:{ADVERB} )*(?!tell|show|give|send|let|help)\w+ us|(?:who|people|customers) responds? to",
    r"real life|(?:just|only|merely) an? (?:predictor|symptom|marker|sign)",
    r"(?:proves?|shows?|mean|proof|evidence) that|the (?:answer|fix|cure|solution)",
    rf"(?:link|relationship|connection|association){gap(10)}(?:real|genuine)|(?:stems?|results?) from",
    rf"would{gap(6)}(?:go away|{COMPARATIVE}|{DRIFT}|change|gain|lose|cost|keep|stay)",
)
_ASKING_WHY = Rule(
    r"why|how come|reasons?|because|due to|down to|explains?|explanation|accounts? for|what happened"
)
_CHANGE = Rule(
    rf"(?:{MOVE}|{ACT}|{DRIFT})(?! me| us| this \?)",
    INITIATIVE,
    COMPARATIVE,
    rf"{CARRY}{gap(3)}(?:up|down)",
    r"would|if|since|after|(?:is|was) (?:it|that) (?:the|us|our)|(?:important|matters?)(?: \w+){0,3} for",
    r"depends? on|(?:comes?|came) from|what (?:made|makes|got)",
    r"factors?|time (?:for|to)",
    rf"{CLAUSE_START}(?:does|did|will) (?!it |this |that |we |you |i )\w+ \w+ \w+",
)
_IMAGINING = Rule(
    rf"(?<!it )(?<!model )would(?! (?:you|it|expect|be (?:{PREDICT}|{METRIC})|{THE_MODEL}|{ITS_RESULT})\b)"
)
# The model or its result does something to the world: "are the warnings changing how crews behave?"
_MODEL_AS_CAUSE = Rule(
    rf"(?:{SYSTEM}|{OUTPUT}|{VERDICT}) (?:{ADVERB} )*(?!{HEED} |{PREDICT} |{PREPOSITION} |{AUXILIARY} "
    rf"|{LINK} )"
    rf"(?:{GERUND} (?:our|us|how|people)|(?:{CARRY}|{ACT}|{any_form('make')}) (?:our|us|how|people|the"
    rf"|them)|\w+ (?:off|away) \w+s)",
    r"(?:tell|show) (?:us|me) (?:whether|which|what|how|where)|is (?:that|it) the model|because"
    r"|(?:the reason|accounts? for)(?! for| behind)",
)
_PAST = Rule(
    rf"did|was|{CLAUSE_START}(?:were|has|have|had)|(?:would|could){gap(5)}have (?:been|\w+ed|\w+en)|had we"
)
_OPEN = Rule(rf"(?:what|which){gap(2)}(?:{INFLUENCE}|makes?|behind|should)")
_OWN_ACT = Rule(
    rf"(?<!before )we (?:{AUXILIARY} |been |{ADVERB} )*(?:{ACT}|{MOVE}|ran|made|brought)", INITIATIVE
)
# These borrow "should", "would" or "if" to ask how far the model can be trusted.
_ABOUT_ACCURACY = Rule(
    rf"should {WE} (?:be )?(?:expect|allow|assume)",
    rf"should {WE}(?={gap(3)}(?:around|on top of) {ITS_RESULT})"
    rf"|(?:it|{THE_MODEL}) (?:do|manage|cope) without|without {THE_MODEL} noticing",
    rf"how (?:{METRIC}|sure|confident|worried|far|much (?:faith|trust|stock|confidence)) "
    rf"(?:\w+ )?{AUXILIARY} {WE}",
    rf"how (?:{METRIC}|well|good|reliable) (?:would|will)",
    rf"heavy lifting|(?:it|{THE_MODEL}) (?:keep|stop|still be) working",
    rf"would (?:it|{THE_MODEL}) (?:still )?(?:be (?:as )?(?:{METRIC}|reliable|right)|hold up|work)",
)
_SAYING = Rule(rf"(?:if|when) (?:it|{THE_MODEL}) (?:{PREDICT}|says|tells)")


def is_causal(text: str) -> bool:
    """Whether it supposes, weighs, seeks or judges an act, or says that one thing moves another."""
    for harmless in (_ABOUT_ACCURACY, _SAYING):
        text = harmless.pattern.sub("_", text)
    if _SUPPOSING(text):  # "would paying more change the score?" is about an act, whatever it ends on
        return True
    text = _NAME.pattern.sub("_", _INSIDE_THE_MODEL.pattern.sub("_", text))
    return any(rule(text) for rule in (_DECIDING, _STEERING, _PAYING_OFF, _CAUSING))


def asks_why(text: str) -> bool:
    """Whether it seeks a reason: for an outcome, or for the model's result."""
    return _ASKING_WHY(text)


def has_the_model_as_cause(text: str) -> bool:
    """A weak sign, for a text that names the model but asks nothing that is known about it."""
    return _MODEL_AS_CAUSE(text)


def imagines(text: str) -> bool:
    """Whether it says that something other than the model "would" be so."""
    return _IMAGINING(text)


def hints_at_change(text: str) -> bool:
    """A weak sign, which counts only where nothing says that the text is about the model."""
    return _CHANGE(text)


def seeks_a_cause(text: str) -> bool:
    """Whether it asks for a cause or a remedy, and so proposes no change of its own."""
    return asks_why(text) or _STEERING(text) or _OPEN(text)


def looks_back(text: str) -> bool:
    """Whether it asks about something that has already happened."""
    return _PAST(text)


def tells_of_an_act(text: str) -> bool:
    """Whether it mentions something that was done, for which a later "it" may stand."""
    return _OWN_ACT(text)
