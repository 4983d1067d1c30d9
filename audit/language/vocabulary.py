"""Words by the part that they play in a sentence. Each name is a regular expression for any one of them."""

import re

_IRREGULAR = {
    "bring": "brought", "build": "built", "buy": "bought", "catch": "caught", "choose": "chose chosen",
    "drive": "drove driven", "fall": "fell fallen", "get": "got gotten", "give": "gave given",
    "go": "went gone goes", "grow": "grew grown", "keep": "kept", "lead": "led", "lean": "leant",
    "lose": "lost", "make": "made", "pay": "paid", "rise": "rose risen", "say": "said", "see": "saw seen",
    "sell": "sold", "send": "sent", "shrink": "shrank shrunk", "spend": "spent", "take": "took taken",
    "think": "thought", "win": "won", "freeze": "froze frozen", "hold": "held", "know": "knew known",
}  # fmt: skip


def any_of(words: str) -> str:
    """Words are parted by spaces; an underscore joins those of a phrase."""
    return "(?:" + "|".join(word.replace("_", " ") for word in words.split()) + ")"


def any_form(verbs: str) -> str:
    """The verbs in every tense."""
    return any_of(" ".join(f"{_regular(verb)} {_IRREGULAR.get(verb, '')}" for verb in verbs.split()))


def _regular(verb: str) -> str:
    if verb.endswith("ee"):
        return f"{verb}(?:s|d|ing)?"
    if verb.endswith("e"):
        return f"{verb[:-1]}(?:e|es|ed|ing)"
    if re.search("[^aeiou]y$", verb):
        return f"{verb[:-1]}(?:y|ies|ied|ying)"
    return f"{verb}(?:e?s|{verb[-1]}?ed|{verb[-1]}?ing)?"


def gap(most: int) -> str:
    """A space, and up to so many words of the same sentence."""
    return rf"(?: [^ .?]+){{0,{most}}}? "


class Rule:
    """Patterns over normalised text, each matching whole words."""

    def __init__(self, *patterns: str) -> None:
        self.pattern = re.compile(r"(?<!\w)(?:" + "|".join(patterns) + r")(?!\w)")

    def __call__(self, text: str) -> bool:
        return self.pattern.search(text) is not None


# Grammar
WE = any_of("we i")
AUXILIARY = any_of(
    "is are was were do does did has have had can could will would should shall may might must"
)
QUESTION_WORD = any_of("what which who whom whose why how when where whether")
DETERMINER = any_of("the a an this that these those our my your its their his her all any some every each")
ADVERB = any_of(r"not just really actually even still also ever then now best all (?!\w*pply|rely)\w{3,}ly")
CLAUSE_START = r"(?:^|(?<=[,.?] )|(?<=\bso )|(?<=\bthen ))(?:(?:so|ok|okay|and|but|please|just|now|maybe) )*"
GERUND = r"(?!\w*thing|during|morning|evening|spring)\w{2,}ing"
COMPARATIVE = any_of(
    "more less fewer better worse higher lower faster slower quicker sooner earlier later longer shorter "
    "bigger smaller larger cheaper safer happier healthier extra"
)

PREPOSITION = any_of("of in on at to for from by with about into over under between")
LINK = any_of("and or so but because that if when while after since than")

# The model
SYSTEM = any_of(
    "models? algorithms? classifier predictor scorecard scorer forecaster estimator detector recommender "
    "screener ranker grader ai ml black_box neural_net(?:work)?"
)
MACHINE = any_of("tool system engine software machine computer thing bot")
OUTPUT = any_of(
    "predictions? estimates? forecasts? scores? scoring outputs? projections? probabilit(?:y|ies) etas?"
)
VERDICT = any_of(
    "ratings? rankings? flags? alerts? alarms? warnings? decisions? valuations? grades? labels? "
    "classifications? refusals? rejections? verdicts? recommendations? assessments?(?! of) "
    "(?:automat(?:ic|ed)|auto)_\\w+"
)
BAND = any_of("band tier bucket category bracket segment shortlist watchlist list threshold cut_?off")
INPUT = any_of("inputs? features? variables? columns? predictors? fields? attributes? signals? data_points?")
PREDICT = any_form("predict estimate forecast score flag rate rank classify label grade")
DECIDE = any_form(
    "reject decline deny refuse approve accept mark block tag quote value pick select single screen class"
)
RELY = any_form("use rely lean depend weigh weight consider ignore disregard overlook favour favor discount")
HEED = "|".join((
    RELY,
    any_form("read notice penalise penalize touch copy memorise memorize prioritise prioritize "
"reward punish assume"),
    any_form("look key pick draw focus base hinge latch fixate react respond listen care")
    + r"(?: \w+){0,2}? (?:at|on|off|onto|to|about)",
    any_form("pick") + " up",
    any_form("take pay give put place")
    + r"(?: \w+){0,3}? (?:notice|account|attention|heed|mind|weight|emphasis|stock)(?: to)?",
    any_form("account allow adjust") + r" for(?! the \w+ in )",
)).join(("(?:", ")"))  # fmt: skip
METRIC = any_of(
    "accura(?:te|cy|tely) inaccura(?:te|cy) auc roc rmse mae mape r2 r_squared f1 gini precision "
    "(?:mis)?calibrat(?:ed|ion) overfit\\w* false_(?:alarm|positive|negative|alert|flag)s? cry_wolf "
    "cries_wolf margin_of_error error_(?:bars?|margins?) (?:hit|miss)_rate misclassif\\w+ coin_(?:flip|toss) "
    "(?:flipping|tossing)_a_coin track_record predictive_(?:power|value|ability) trustworthy "
    "confusion_matrix back_?test\\w*"
)
QUALITY = any_of(
    "well badly poorly right wrong correct correctly incorrect\\w* (?:un)?reliab\\w+ "
    "dependable "
    "precise errors? mistakes? mistaken miss(?:es|ed)? catch(?:es)? caught perform\\w* trust\\w* "
    "believ\\w+ confiden\\w+ faith sure certain credible solid robust sound decent rubbish useless garbage "
    "junk "
    "(?:far|way|is|are|be|much|often|usually|typically)_off off_by close beats? outperforms? "
    "better worse guess\\w* baseline benchmark holds?_up held_up recall "
    "sensitivity specificity (?:over|under)_?(?:estimat|predict|shoot|forecast|stat)\\w* spot_on "
    "reality actuals? works? validated tested uncertain\\w* quality come_true pans?_out turns?_out "
    "wrongly falsely mistakenly optimistic pessimistic worst copes? struggles? stands?_up "
    "too_(?:high|low|early|late|cautious) stale out_of_date drift\\w* degrad\\w+ genuine agrees?_with "
    "validation testing "
    "hold_?out noise noisy any_use anywhere_near over_or_under compares?_(?:with|to) test_(?:set|data) "
    "unseen consistent "
    "seriously face_value up_to_scratch fit_for_purpose on_target within"
)

# A word inside a noun phrase, such as those between "the" and "score" in "the late payment score".
MODIFIER = rf"(?:(?!(?:{PREPOSITION}|{LINK}|{AUXILIARY}|{QUESTION_WORD}|we|i) )\w+ )"
THE_MODEL = rf"(?:(?:the|this|that|our|your) {MODIFIER}{{0,3}}?{SYSTEM}|(?:the|this) {MACHINE}|{SYSTEM})"
ITS_RESULT = (
    rf"(?:{MODIFIER}{{0,5}}?(?:{SYSTEM}|{OUTPUT}|predicted"
    rf"|percent {MODIFIER}{{0,2}}(?:risk|chance|likelihood))"
    rf"|(?:its|the|this|that|his|her|my|\w*\d\w*) {MODIFIER}{{0,2}}?{VERDICT}|(?:the|this) {MACHINE})"
)

# The world
_MOVE = """
    reduce increase improve boost cut lower raise lift decrease shorten lengthen prevent avoid save hurt
    harm help fix solve curb halve double worsen minimise minimize maximise maximize eliminate ease
    shrink grow stop retain deter discourage encourage speed slow accelerate extend damage benefit
    alleviate mitigate offset reverse stem tackle optimise optimize enhance strengthen weaken kill dent
"""
_ACT = """
    add adjust adopt allocate allow assign automate ban build bundle buy call cancel cap change charge close
    consolidate contact deploy discontinue ditch drop email enrol enroll expand fire focus freeze fund give
    hire implement incentivise incentivize install intervene introduce invest keep launch limit lock loosen
    mandate merge move nudge offer open outsource pay prescribe prioritise prioritize promote pull push
    put reassign recruit redesign relax relocate remove renegotiate renovate reorganise repair replace
    reprice require reroute reschedule restrict restructure retrain reward roll schedule scrap sell send
    shift shut slash spend start subsidise subsidize swap switch target tighten train treat trim try tweak
    upgrade waive widen
"""
MOVE, MOVE_BASE = any_form(_MOVE), any_of(_MOVE)
ACT, ACT_BASE = any_form(_ACT), any_of(_ACT)
TIP = any_form("push pull drag tip trip swing bump knock send put set lead make move change tilt")
CARRY = any_form("bring get drive push keep go come move pull turn win knock bump take")
DRIFT = any_form("rise fall drop climb spike jump surge dip slip plunge soar recover slump tank decline")
INFLUENCE = any_form("affect influence drive impact determine shape sway contribute cause explain trigger")
KNOW = any_of(
    "know tell see read interpret understand trust believe rely depend count bank expect "
    "be_(?:sure|confident|worried|concerned|certain) worry check measure judge verify "
    "compare explain ask look say quote have_(?:confidence|faith) put_(?:in|faith|stock) place find_out "
    "think assume confirm"
)
INITIATIVE = any_of(
    "campaigns? programmes? programs? initiatives? schemes? pilots? polic(?:y|ies) promotions? promos? "
    "interventions? incentives? rollout redesign reorg\\w* restructur\\w+ investments? reminders? vouchers? "
    "coupons? discounts? bonus(?:es)? coaching mentoring tutoring outreach"
)
