"""Whether the input that carries most of a model is a sign of a leak."""

from dataclasses import dataclass

from audit.measurements.leakage.records import Options, Removal, Sign

MATERIAL_SKILL = 0.1  # a smaller change in skill is not acted on, however small the error was before
SKILFUL = 0.3  # a lone input that predicts worse than this only leads a weak model


@dataclass(frozen=True)
class Lead:
    sign: Sign
    alone: float
    rival: float
    model: float
    """Skills: of the leader alone, of the best column that is no twin of it, and of the audited model."""
    easy: bool
    classifier: bool
    options: Options

    @property
    def possible(self) -> bool:
        """Whether a refit could confirm it. One without the leader does at least as well as the rival."""
        return self._dominates or self._falls(min(self.model + MATERIAL_SKILL / 2, 1), self.rival)

    def confirmed(self, removal: Removal | None) -> bool:
        if self._dominates:
            return True
        if removal and (score := removal.score):
            return self._needed(score.skill_with_all, score.skill_without)
        return self._stands_alone and self._needed(self.model, self.rival)

    @property
    def _stands_alone(self) -> bool:
        return not self.easy and self.alone >= SKILFUL

    @property
    def _dominates(self) -> bool:
        return self._stands_alone and (self.sign.value or 0) >= self.options.dominant

    def _falls(self, skill: float, to: float) -> bool:
        return 1 - to >= max(self.options.growth * (1 - skill), 1 - skill + MATERIAL_SKILL)

    def _needed(self, with_all: float, without: float) -> bool:
        # The R² of separate causes adds up, whereas an echo of the target repeats what the others know.
        repeats = self.classifier or self.alone + without - with_all >= MATERIAL_SKILL
        return repeats and self._falls(with_all, without)
