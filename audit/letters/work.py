"""One unit of work: cases in, letters out. It can be pickled, and it touches no file."""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import pandas as pd
from threadpoolctl import threadpool_limits

from audit.letters.tables import Cell, reasons_row
from audit.measurements.reasons import Explainer, Peers
from audit.measurements.what_if_records import Options as WhatIfOptions
from audit.measurements.what_ifs import what_ifs
from audit.parallel import workers
from audit.render import PdfUnavailable
from audit.render.pages import Renderer, style_sheet
from audit.render.pdf import load_weasyprint, to_pdf
from audit.results import Reader, Results

log = logging.getLogger("audit")


@dataclass(frozen=True)
class Problem:
    """Why a row of the cases has no letter, or no PDF."""

    place: str
    id: str
    cause: str


@dataclass(frozen=True)
class Unit:
    """Cases that share a background. The index of `inputs` is their position among all cases."""

    inputs: pd.DataFrame
    ids: list[str]
    peers: Peers

    def part(self, span: slice) -> "Unit":
        return replace(self, inputs=self.inputs.iloc[span], ids=self.ids[span])


@dataclass(frozen=True)
class Letter:
    """What became of one case. The page's HTML lacks its fonts and styles, which would be most of it."""

    position: int
    row: list[Cell] | None = None
    body: str | None = None
    pdf: bytes | None = None
    record: bytes | None = None
    fault: str | None = None


Explained = dict[int, dict[str, Any] | str]  # by position: the case's record, or why it has none


@dataclass(frozen=True)
class Explaining:
    explainer: Explainer
    what_if: WhatIfOptions | None

    def __call__(self, unit: Unit) -> Explained:
        """A model may refuse a row in any way, and with it the whole call. Halving finds that row."""
        try:
            return dict(zip(unit.inputs.index.tolist(), self._records(unit), strict=True))
        except MemoryError:
            raise
        except Exception as error:
            if (half := len(unit.ids) // 2) > 0:
                return self(unit.part(slice(half))) | self(unit.part(slice(half, None)))
            log.debug("A case could not be explained.", exc_info=True)
            return {int(unit.inputs.index[0]): f"The model could not explain it: {str(error)[:300]}"}

    def _records(self, unit: Unit) -> Iterator[dict[str, Any]]:
        context, inputs = self.explainer.context, unit.inputs.reset_index(drop=True)
        context.subject.require_model().predict(inputs)  # a refusal comes here, before anything costly
        entries = what_ifs(context, inputs, self.what_if) if self.what_if else None
        for row, case in enumerate(self.explainer.explain(inputs, unit.ids, unit.peers)):
            entry = entries and entries[row].model_copy(update={"id": case.id}).model_dump(mode="json")
            yield case.model_dump(mode="json") | {"what_if": entry}


@dataclass(frozen=True)
class Printing:
    results: Results
    reader: Reader
    formats: frozenset[str]
    trust_code: bool

    def __call__(self, explained: Explained) -> list[Letter]:
        renderer, styles = Renderer(self.results, self.trust_code), style_sheet(self.results.about.style)
        return [
            Letter(position, fault=case)
            if isinstance(case, str)
            else self._letter(position, case, renderer, styles)
            for position, case in explained.items()
        ]

    @cached_property
    def _no_pango(self) -> str | None:
        """A failed import is slow, and would be tried again for every letter."""
        try:
            if "pdf" in self.formats:
                load_weasyprint()
        except PdfUnavailable as error:
            return str(error)
        return None

    def _letter(self, position: int, case: dict[str, Any], renderer: Renderer, styles: str) -> Letter:
        waterfall = renderer.variables["waterfall"](case, self.results.checks["local_shap"].result)
        record = json.dumps(case, indent=1, ensure_ascii=False).encode() if "json" in self.formats else None
        letter = Letter(position, reasons_row(waterfall), record=record)
        if not self.formats & {"html", "pdf"}:
            return letter
        body, pdf, failure = renderer.letter(self.reader, case), None, self._no_pango
        if "pdf" in self.formats and not failure:
            try:
                pdf = to_pdf(body, styles)
            except PdfUnavailable as error:
                failure = str(error)
        if failure:
            return replace(letter, body=body, fault=f"It has its HTML, but no PDF. {failure}")
        return replace(letter, body=body if "html" in self.formats else None, pdf=pdf)


def explain_and_print(explaining: Explaining, printing: Printing, unit: Unit, threads: int) -> list[Letter]:
    with workers(threads), threadpool_limits(1):
        return printing(explaining(unit))
