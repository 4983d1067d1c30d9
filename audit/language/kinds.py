"""The kinds of question. They stand apart from the rules, which take a moment to compile."""

from typing import Literal

Kind = Literal["causal", "reliance", "case", "performance", "unclear"]
