"""Which studies answer which of the manager's questions."""

import re
from collections.abc import Mapping
from typing import Any

from audit.context import Context, once
from audit.errors import InputError, suggest
from audit.language.mentions import mentioned
from audit.language.text import normalise
from audit.language.vocabulary import AUXILIARY, DETERMINER, Rule, any_form, any_of
from audit.measurements.studies.phrases import words_for
from audit.spec.study import Study

# Words that ask for an effect and narrow nothing. Any other word may name a subgroup, a dose or another
# outcome, which the study does not cover.
_NEUTRAL = Rule(
    AUXILIARY,
    DETERMINER,
    any_of(
        "we i us you it they them there to of on in by if with without what whether how much really "
        "actually more less fewer higher lower up down effects? impacts? difference everyone people "
        "programmes? programs? schemes? rates? average overall"
    ),
    any_form(
        "give offer provide send use add introduce run make get take receive attend join apply raise "
        "increase improve boost lift reduce cut lower decrease shorten prevent affect change cause lead "
        "help work fall rise drop go"
    ),
)
_GIVEN = {"if", "by", "with", "without"}  # what follows one of these is the cause
_LINKS = {"a", "the", "to", "of", "on", "in"}  # a label may hold one, but is not named by it
_EVERYONE = {"all", "every", "each", "everyone", "overall"}
_QUALIFIER = re.compile(r" (?:in|at|after|within|per|for) .*")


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
    """Whether it asks what the treatment does to the outcome, in that direction and with no qualifier."""
    own = {column: _names(context, study, column) for column in (study.treatment, study.outcome)}
    others = {name: (name, context.words.label(name)) for name in context.subject.holdout.table.header}
    named = mentioned(question, others | own)
    words = [word for word in normalise(question).split() if word.isalnum()]
    noun = study.noun or context.spec.data.noun
    parts = {
        role: normalise(" ".join(names)).split()
        for role, names in zip(
            ("noun", "treatment", "outcome"), [(noun.one, noun.many), *own.values()], strict=True
        )
    }
    roles = [_role(word, parts) for word in words]
    if set(named) - own.keys() or None in roles or "treatment" not in roles:
        return False
    if study.estimand == "treated" and not _EVERYONE.isdisjoint(words):
        return False
    if "outcome" not in roles:  # "Does it work?" fits a treatment's only study
        return alone and words[-1] in ("work", "help")
    # An outcome may go by its main word: "earnings" for "Earnings in 1978", "delays" for "Arrival delay".
    main = _QUALIFIER.sub("", normalise(own[study.outcome][1])).split()[-1:]
    if study.outcome not in named and (not mentioned(question, {"": main}) or roles[-1] == "noun"):
        return False
    first, last = sorted((roles.index("treatment"), roles.index("outcome")))
    return (roles[first] == "treatment") != ("given" in roles[first:last])


def _role(word: str, parts: Mapping[str, list[str]]) -> str | None:
    """None for a word that may narrow or change the question."""
    if word in _GIVEN:
        return "given"
    if word in _LINKS:
        return "neutral"
    return next(iter(mentioned(word, parts)), "neutral" if _NEUTRAL(word) else None)
