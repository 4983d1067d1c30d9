"""Set the signs of a leak beside the model's reliance, the declared timing and the refits."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Protocol, get_args

from audit.context import Context
from audit.measurements.leakage import marks as leak_marks
from audit.measurements.leakage import signs as leak_signs
from audit.measurements.leakage.lead import MATERIAL_SKILL, Lead
from audit.measurements.leakage.records import (
    Leakage,
    Options,
    Removal,
    Row,
    Sign,
    SignKind,
    Standing,
    Suspicion,
    closest,
)
from audit.measurements.leakage.use import uses
from audit.measurements.refits import scores_without, skill_of
from audit.measurements.scoring import metrics_for
from audit.stats.identifiers import is_identifier

ID_SHARE = 0.01  # of reliance: below it, an id's gain is too slight to flatter a score
UNTIMED_SHARE = 0.1  # an input with this share needs a timing, even where few rows leave it in doubt
FEWEST_INPUTS = 3  # of two inputs, one always carries most


class Relied(Protocol):
    """A column's or a group's entry in the result of `permutation`."""

    @property
    def features(self) -> list[str]: ...
    @property
    def share(self) -> float: ...
    @property
    def used(self) -> bool: ...
    @property
    def relied_on(self) -> bool: ...


class Inquiry:
    """`reliance` is empty where the model's use of its inputs could not be measured."""

    def __init__(self, context: Context, options: Options, reliance: Sequence[Relied], seed: int) -> None:
        self.context, self.spec, self.options, self.seed = context, context.spec, options, seed
        self.reliance, self.inputs = reliance, context.subject.features
        self.own = {item.features[0]: item for item in reliance if len(item.features) == 1}
        groups = [item.features for item in reliance] if reliance else self.spec.groups.values()
        self.groups = [kept for g in groups if len(kept := [n for n in g if n in self.inputs]) > 1]
        self.use = {
            name: uses(context, name, self.own[name].used if self.own else None, seed)
            for name in self.own or self.inputs
        }
        self.used = [name for name, use in self.use.items() if use is not False]
        self.late = [name for name in self.used if self.spec.timing(name) == "after"]
        self.evidence = leak_signs.gather(context.subject, options.rows, seed)
        self.enough = self.evidence.beyond_luck(1)
        self.skills = leak_signs.skills_alone(self.evidence) if self.enough else {}
        self.others = {name: skill for name, skill in self.skills.items() if name not in self.late}
        self.easy = leak_signs.easy_columns(self.evidence, self.others, options.reproduces)

    @cached_property
    def skill(self) -> float:
        """The audited model's own."""
        subject = self.context.subject
        rows = subject.holdout.labelled.sample(self.options.rows, self.seed)
        return skill_of(metrics_for(self.context, rows, subject.predictions[rows.positions]), rows)

    def run(self) -> Leakage:
        identifiers = self._identifiers()
        signs = [*self._table_signs(), *self._identifier_signs(identifiers)]
        lead = self._lead()
        leader = [lead.sign] if lead and lead.possible else []
        removals = self._removals(self._merged([*signs, *leader]), self._merged(signs))
        signs += leader if lead and lead.confirmed(closest(removals, lead.sign.features)) else []
        signs.sort(key=lambda sign: get_args(SignKind).index(sign.kind))
        suspicions = self._merged(signs)
        suspected = {name for suspicion in suspicions for name in suspicion.features}
        relied = [item for item in self.reliance if item.relied_on or item.share >= UNTIMED_SHARE]
        needing = suspected.union(*(item.features for item in relied)) if self.own else set(self.used)
        untimed = [name for name in self.used if name in needing and not self.spec.timing(name)]
        rows = [self._row(name, signs, suspicions, removals, untimed) for name in self.inputs]
        order = get_args(Standing)
        rows.sort(key=lambda r: (min(order.index(r.judgement), 3), -(r.reliance or 0), -(r.skill_alone or 0)))
        return Leakage(
            columns=rows,
            suspicions=suspicions,
            removals=removals,
            untimed=untimed,
            easy=self.easy,
            identifiers=[name for name in identifiers if name not in suspected and name not in self.late],
            rows=len(self.evidence.frame),
            held_out_rows=self.evidence.held_out,
            enough=self.enough,
        )

    def _table_signs(self) -> Iterator[Sign]:
        evidence, skills, options, easy = self.evidence, self.skills, self.options, bool(self.easy)
        if not self.enough:
            return
        lone = [*leak_signs.lone_signs(evidence, self.others, easy, options)]
        lone += [] if easy else leak_signs.echo_sign(evidence, self.others)
        yield from (sign for sign in lone if sign.features[0] in self.used)
        ranked = self.used if self.own else sorted(self.used, key=lambda name: -skills[name])
        bar = max(options.together, leak_signs.EXACT) if easy else options.together
        yield from (formula := leak_signs.formula_sign(evidence, skills, ranked, bar))
        # A model that had learned such a rule would itself nearly reproduce the target.
        if not formula and not easy and self.skill >= min(options.reproduces, options.together):
            groups = [kept for group in self.groups if len(kept := [n for n in group if n in ranked]) > 1]
            yield from leak_signs.joint_sign(evidence, skills, ranked, groups, options)
        yield from leak_marks.gap_signs(evidence, self.used, options)
        yield from leak_marks.flag_signs(evidence, self.used, easy, options)

    def _identifiers(self) -> list[str]:
        keys, subject = self.spec.data, self.context.subject
        table = max(filter(None, (subject.holdout, subject.train)), key=len)
        frame = table.sample(self.options.rows, self.seed).frame
        return [n for n in self.used if n == keys.id or (n != keys.time and is_identifier(frame[n]))]

    def _identifier_signs(self, identifiers: list[str]) -> Iterator[Sign]:
        for name in identifiers:
            item = self.own.get(name)
            gains = (
                item.relied_on and item.share >= ID_SHARE
                if item
                else self.skills.get(name, 0) >= MATERIAL_SKILL
            )
            if gains or name == self.spec.data.id:
                yield Sign(kind="identifier", features=[name], value=None)

    def _lead(self) -> Lead | None:
        """The column, or else the group, that carries most of the model."""
        options, classes = self.options, self.evidence.outcome.classes
        # Honest measurements that tell several classes apart are often led by one.
        if not self.enough or len(self.inputs) < FEWEST_INPUTS or (self.easy and classes > 2):
            return None
        bar, widest = min(options.leading, options.dominant), max(len(self.inputs) // 2, 2)
        leaders = [i for i in self.reliance if i.relied_on and i.share >= bar and len(i.features) <= widest]
        # Merely related columns lead most honest models, so they count only where they make a strong one.
        leaders = [
            item
            for item in leaders
            if (item.share >= options.dominant and self.skill >= options.outstanding)
            or len(leak_signs.distinct(self.evidence, item.features)) == 1
        ]
        if not leaders:
            return None
        first = min(leaders, key=lambda item: (item.share < options.dominant, len(item.features)))
        if not (columns := [name for name in first.features if name in self.used]):
            return None
        gone = self._with_twins(columns)
        return Lead(
            sign=Sign(kind="dominant", features=columns, value=first.share),
            alone=max(self.skills[name] for name in columns),
            rival=max((skill for name, skill in self.skills.items() if name not in gone), default=0),
            model=self.skill,
            easy=bool(self.easy),
            classifier=bool(classes),
            options=options,
        )

    def _vouched(self, name: str) -> bool:
        feature = self.spec.features.get(name)
        return feature is not None and feature.available == "before"

    def _merged(self, signs: list[Sign]) -> list[Suspicion]:
        """One suspicion for signs that share columns. A sign that involves a declared leak is explained."""
        found: list[Suspicion] = []
        for sign in signs:
            columns = [name for name in sign.features if name not in self.late]
            if not columns or (
                len(columns) < len(sign.features) and sign.kind in ("sum", "together", "dominant")
            ):
                continue
            exact = any(self.skills.get(name, 0) >= self.options.reproduces for name in columns)
            cleared = self.options.timing_clears and not exact and all(map(self._vouched, columns))
            kin = [s for s in found if s.cleared == cleared and set(s.features) & set(columns)]
            merged = Suspicion(
                features=list(dict.fromkeys([*(name for s in kin for name in s.features), *columns])),
                signs=[*(earlier for s in kin for earlier in s.signs), sign],
                reproduces=exact or any(s.reproduces for s in kin),
                cleared=cleared,
            )
            place = found.index(kin[0]) if kin else len(found)
            found = [*found[:place], merged, *(s for s in found[place:] if s not in kin)]
        standing = {name for s in found if not s.cleared for name in s.features}
        kept = (s for s in found if not (s.cleared and set(s.features) <= standing))
        return sorted(kept, key=lambda suspicion: suspicion.cleared)

    def _with_twins(self, columns: list[str]) -> list[str]:
        """A twin that is known in time is what an honest model would use, so it stays."""
        known = (
            self._vouched if not set(columns) <= set(self.late) else lambda n: self.spec.timing(n) == "before"
        )
        twins = (name for group in self.groups if set(group) & set(columns) for name in group)
        return list(dict.fromkeys([*columns, *(name for name in twins if not known(name))]))

    def _removals(self, suspicions: list[Suspicion], certain: list[Suspicion]) -> list[Removal]:
        """The named suspects always get a refit. The others follow, the gravest first, up to the limit."""
        named = [[name] for name in self.options.suspects]
        apart = len(self.late) + len(suspicions) < self.options.refits
        rest = [*([[name] for name in self.late] if apart else []), self.late]
        rest += [suspicion.features for suspicion in suspicions]
        # One leak can hide the cost of another.
        rest.append([*self.late, *(name for s in certain if not s.cleared for name in s.features)])
        wanted: dict[frozenset[str], Removal] = {}
        for columns in filter(None, [*named, *rest]):
            removed = self._with_twins(columns)
            earlier = wanted.get(frozenset(removed))
            features = list(dict.fromkeys([*(earlier.features if earlier else ()), *columns]))
            wanted[frozenset(removed)] = Removal(features=features, removed=removed)
        sets = list(wanted)[: len({frozenset(self._with_twins(c)) for c in named}) + self.options.refits]
        scores = dict(
            zip(sets, scores_without(self.context, sets, self.options.refit_rows, self.seed), strict=True)
        )
        spent = {"reason": "The limit on refits was reached. Raise checks.leakage.refits."}
        return [Removal(**dict(removal) | scores.get(key, spent)) for key, removal in wanted.items()]

    def _row(
        self,
        name: str,
        signs: list[Sign],
        suspicions: list[Suspicion],
        removals: list[Removal],
        untimed: list[str],
    ) -> Row:
        item, feature, timing = self.own.get(name), self.spec.features.get(name), self.spec.timing(name)
        about = [suspicion for suspicion in suspicions if name in suspicion.features]
        judgement: Standing = "untimed" if name in untimed else "no_sign" if name in self.used else "unused"
        if name in self.late:
            judgement = (
                "leak" if self.use[name] or (self.spec.model.scores and self.spec.model.inputs) else "suspect"
            )
        elif about:
            judgement = "cleared" if about[0].cleared else "suspect"
        return Row.model_validate(
            {
                "name": name,
                "timing": timing,
                "timed_by": timing and ("feature" if feature and feature.available else "data"),
                "used": self.use[name],
                "reliance": item.share if item else None,
                "skill_alone": self.skills.get(name),
                "signs": list(dict.fromkeys(sign.kind for sign in signs if name in sign.features)),
                "removal": next((i for i, removal in enumerate(removals) if name in removal.features), None),
                "judgement": judgement,
            }
        )
