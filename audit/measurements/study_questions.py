"""Which studies answer which of the manager's questions."""

from collections.abc import Mapping
from typing import Any

from audit.context import Context, once
from audit.errors import InputError, suggest
from audit.language.mentions import mentioned
from audit.language.text import normalise
from audit.language.vocabulary import AUXILIARY, DETERMINER, Rule, any_form, any_of
from audit.measurements.study_phrases import words_for
from audit.spec.study import Study

# Words that ask for an effect and narrow nothing. Any other word may name a subgroup, a dose or another
# outcome, which the study does not cover.
_NEUTRAL = Rule(
    AUXILIARY,
    DETERMINER,
    any_of(
        "we i us you it they them there to of on in by if with without what whether how much really actually "
        "more less fewer higher lower up down effects? impacts? difference everyone people programmes? "
        "programs? schemes? rates? average overall"
    ),
    any_form(
        "give offer provide send use add introduce run make get take receive attend join apply raise increase "
        "improve boost lift reduce cut lower decrease shorten prevent affect change cause lead help work fall "
        "rise drop go"
    ),
)
_GIVEN = {"if", "by", "with", "without"}  # what follows one of these is the cause


def studies_of(context: Context) -> list[Study]:
    return [Study.model_validate(study) for study in context.spec.checks.get("effect", {}).get("studies", [])]


@once
def stated_ties(context: Context) -> Mapping[int, list[int]]:
    """For each question's position, those of the studies whose `answers` name it."""
    questions: list[dict[str, Any]] = context.spec.checks.get("causal_question", {}).get("questions", [])
    texts = [question["text"] for question in questions]
    ties: dict[int, list[int]] = {}
    for position, study in enumerate(studies_of(context)):
        place = context.source.place("checks", "effect", "studies", position, "answers")
        for name in study.answers or ():
            named = [at for at, text in enumerate(texts) if normalise(name) in (normalise(text), str(at + 1))]
            if not named:
                remedy = "List it under checks.causal_question.questions."
                remedy = (
                    f"Give its text, or its number from 1. {suggest(name, texts, most=3)}"
                    if texts
                    else remedy
                )
                raise InputError(place, f"There is no question '{name}'.", remedy)
            for at in named:
                if (kind := questions[at].get("kind", "causal")) != "causal":
                    cause = f"Question {at + 1} has the kind '{kind}', and a study answers only a causal one."
                    raise InputError(place, cause, "Remove its `kind`, or name another question.")
                ties[at] = sorted({*ties.get(at, ()), position})
    return ties


def naming(context: Context, question: str) -> list[int]:
    """The studies whose treatment a question names."""
    return [
        position
        for position, study in enumerate(studies_of(context))
        if mentioned(question, {"": _names(context, study, study.treatment)})
    ]


def matching(context: Context, question: str) -> list[int]:
    """The one study, among those with no `answers`, that a causal question asks for and for nothing else."""
    studies, named = studies_of(context), naming(context, question)
    found = [at for at in named if _asks_for(context, studies[at], question, alone=len(named) == 1)]
    return found if len(found) == 1 and studies[found[0]].answers is None else []


def _names(context: Context, study: Study, column: str) -> tuple[str, str]:
    return column, words_for(context.subject.about, study).label(column)


def _asks_for(context: Context, study: Study, question: str, alone: bool) -> bool:
    """A question that names no outcome, as in "Does it work?", fits a treatment's only study."""
    noun = study.noun or context.spec.data.noun
    own = {"noun": (noun.one, noun.many), "treatment": _names(context, study, study.treatment)}
    own["outcome"] = _names(context, study, study.outcome)
    parts = {role: " ".join(map(normalise, names)).split() for role, names in own.items()}
    others = {n: (n, context.words.label(n)) for n in context.subject.holdout.table.header}
    named = mentioned(
        question, others | {c: _names(context, study, c) for c in (study.treatment, study.outcome)}
    )
    if set(named) - {study.treatment, study.outcome}:
        return False
    roles = []
    for word in filter(str.isalnum, normalise(question).split()):
        found = mentioned(word, parts)
        if word in _GIVEN:
            roles.append("given")
        elif found and not (_NEUTRAL(word) and not mentioned(word, own)):
            roles.append(found[0])
        elif not _NEUTRAL(word):
            return False
    if "treatment" not in roles or "outcome" not in roles:
        return alone and "treatment" in roles and study.outcome not in named and "given" not in roles
    first, last = sorted((roles.index("treatment"), roles.index("outcome")))
    return (roles[first] == "treatment") != ("given" in roles[first:last])
