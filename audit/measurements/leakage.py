"""Set the signs of a leak beside the model's reliance, the declared timing and the refits."""

from collections.abc import Iterator, Sequence
from typing import Protocol, get_args

from audit.context import Context
from audit.measurements import leak_signs
from audit.measurements.leak_records import (
    Leakage,
    Options,
    Removal,
    Row,
    Sign,
    SignKind,
    Standing,
    Suspicion,
)
from audit.measurements.refits import scores_without

MATERIAL_SKILL = 0.1  # a smaller loss does not confirm, however small the error was before
SKILFUL = 0.3  # a lone input that predicts worse than this only leads a weak model
ID_SHARE = 0.01  # of reliance: below it, an id's gain is too slight to flatter a score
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
        self.used = [name for name in self.own or self.inputs if not self.own or self.own[name].used]
        self.late = [name for name in self.used if self.spec.timing(name) == "after"]
        self.evidence = leak_signs.gather(context.subject, options.rows, seed)
        enough = len(self.evidence.frame) >= leak_signs.FEWEST_ROWS
        self.skills = leak_signs.skills_alone(self.evidence) if enough else {}
        self.easy = leak_signs.easy_columns(self.evidence, self.skills)

    def run(self) -> Leakage:
        identifiers = self._identifiers()
        signs = [*self._table_signs(), *self._identifier_signs(identifiers)]
        leader = self._leader()
        removals = self._removals(self._merged([*signs, *leader]))
        signs += [sign for sign in leader if self._confirmed(sign, removals)]
        signs.sort(key=lambda sign: get_args(SignKind).index(sign.kind))
        suspicions = self._merged(signs)
        relied = {name for item in self.reliance if item.relied_on for name in item.features}
        untimed = [n for n in self.used if (n in relied or not self.own) and not self.spec.timing(n)]
        rows = [self._row(name, signs, suspicions, removals, untimed) for name in self.inputs]
        order = get_args(Standing)
        rows.sort(key=lambda r: (min(order.index(r.judgement), 3), -(r.reliance or 0), -(r.skill_alone or 0)))
        suspected = {name for suspicion in suspicions for name in suspicion.features}
        return Leakage(
            columns=rows,
            suspicions=suspicions,
            removals=removals,
            untimed=untimed,
            easy=self.easy,
            identifiers=[name for name in identifiers if name not in suspected],
            rows=len(self.evidence.frame),
            held_out_rows=self.evidence.held_out,
        )

    def _table_signs(self) -> Iterator[Sign]:
        evidence, skills, options = self.evidence, self.skills, self.options
        if not skills:
            return
        bar = max(options.reproduces, leak_signs.EXACT) if self.easy else options.reproduces
        found = [leak_signs.sign("alone", [name], skills[name]) for name in self.used if skills[name] >= bar]
        ranked = self.used if self.own else sorted(self.used, key=lambda name: -skills[name])
        groups = [kept for group in self.groups if len(kept := [n for n in group if n in ranked]) > 1]
        joint = leak_signs.joint_signs(evidence, skills, ranked, groups, options.together, options.reproduces)
        found += [sign for sign in joint if not self.easy or (sign["kind"] == "sum" and sign["value"] >= bar)]
        found += leak_signs.gap_signs(evidence, self.used, options.gaps, options.purity)
        found += leak_signs.flag_signs(evidence, self.used, options.purity, options.cover)
        yield from (Sign(**sign) for sign in found)

    def _identifiers(self) -> list[str]:
        keys, subject = self.spec.data, self.context.subject
        frame = max(subject.tables.values(), key=len).sample(self.options.rows, self.seed).frame
        return [
            n for n in self.used if n == keys.id or (n != keys.time and leak_signs.is_identifier(frame[n]))
        ]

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

    def _leader(self) -> list[Sign]:
        """The column, or else the group, that carries most of the model."""
        if self.easy or len(self.inputs) < FEWEST_INPUTS:
            return []
        bar = min(self.options.leading, self.options.dominant)
        leaders = [item for item in self.reliance if item.relied_on and item.share >= bar]
        leaders = [item for item in leaders if 2 * len(item.features) <= max(len(self.inputs), 4)]
        if not leaders:
            return []
        first = min(leaders, key=lambda item: (item.share < self.options.dominant, len(item.features)))
        columns = [name for name in first.features if name in self.used]
        return [Sign(kind="dominant", features=columns, value=first.share)] if columns else []

    def _confirmed(self, sign: Sign, removals: list[Removal]) -> bool:
        share, options = sign.value or 0, self.options
        score = next((r.score for r in removals if set(sign.features) <= set(r.removed) and r.score), None)
        alone = max(self.skills.get(name, 0) for name in sign.features)
        if share >= options.dominant and alone >= SKILFUL:
            return True
        if score is None:  # with no refit to ask, the bar lies half-way
            return share >= (options.leading + options.dominant) / 2 and alone >= SKILFUL
        left, left_without = 1 - score.skill_with_all, 1 - score.skill_without
        return left_without >= max(options.growth * left, left + MATERIAL_SKILL)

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
            exact = sign.kind in ("alone", "sum", "together") or (
                sign.kind in ("gaps", "flags") and (sign.value or 0) >= self.options.reproduces
            )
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

    def _removals(self, suspicions: list[Suspicion]) -> list[Removal]:
        others = [[name] for name in self.options.suspects if name not in self.late]
        others += [suspicion.features for suspicion in suspicions]
        apart = len(self.late) + len(others) <= self.options.refits
        wanted: dict[frozenset[str], Removal] = {}
        for columns in filter(None, [*([[name] for name in self.late] if apart else [self.late]), *others]):
            removed = self._with_twins(columns)
            earlier = wanted.get(frozenset(removed))
            features = list(dict.fromkeys([*(earlier.features if earlier else ()), *columns]))
            wanted[frozenset(removed)] = Removal(features=features, removed=removed)
        sets = list(wanted)[: self.options.refits]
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
            judgement = "leak" if item else "suspect"
        elif about:
            judgement = "cleared" if about[0].cleared else "suspect"
        return Row.model_validate(
            {
                "name": name,
                "timing": timing,
                "timed_by": timing and ("feature" if feature and feature.available else "data"),
                "used": item.used if item else None,
                "reliance": item.share if item else None,
                "skill_alone": self.skills.get(name),
                "signs": list(dict.fromkeys(sign.kind for sign in signs if name in sign.features)),
                "removal": next((i for i, removal in enumerate(removals) if name in removal.features), None),
                "judgement": judgement,
            }
        )
