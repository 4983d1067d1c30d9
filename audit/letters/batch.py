"""From a file of cases to a folder of letters."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import astuple, dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from audit import parallel
from audit.arrays import Ints
from audit.errors import InputError
from audit.letters.audited import Audited, letter_reader, take_up
from audit.letters.folder import PROBLEMS, REASONS, BatchFolder
from audit.letters.spreading import as_finished, executor_for
from audit.letters.tables import reasons_header
from audit.letters.work import Letter, Printing, Problem, Unit, explain_and_print
from audit.measurements.cases import read_cases, require_own_ids
from audit.measurements.extremes import outside
from audit.measurements.reasons import Peers
from audit.provenance import sha256
from audit.render import DEFAULT_FORMATS, check_formats
from audit.render.names import file_stems
from audit.render.pages import Page, Renderer
from audit.saved import open_saved
from audit.spec.style import Style
from audit.subject import Rows

FORMATS = ("html", "pdf", "json")
LARGEST_UNIT = 250  # cases: enough to pay for binding the model, and little to lose in an interruption
WORTH_A_PROCESS = 200  # letters: they take about as long as a process takes to start
CLUSTER_JOBS = 16


@dataclass(frozen=True)
class Letters:
    folder: Path
    written: int
    kept: int
    """Letters that an earlier run of this batch had finished."""
    problems: list[Problem]
    notes: list[str]
    """What was left out of the cases, or read as a gap."""
    draft: bool
    """The audit did not pass, so every letter is marked as a draft."""


def write_letters(
    audit: str | Path,
    cases: str | Path | pd.DataFrame,
    out: str | Path | None = None,
    *,
    spec: str | Path | None = None,
    formats: str | Iterable[str] = DEFAULT_FORMATS,
    trust_code: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Letters:
    """Write a letter for each case, and a table of their reasons. Call it again to resume.

    `audit` is a finished audit's folder. A row that can have no letter is listed, and stops no other.
    """
    saved, wanted = Path(audit), _formats(formats)
    if jobs is not None and jobs < 1:
        raise InputError("jobs", f"It is {jobs}.", "Give 1 or more, or leave it out.")
    results, plan = open_saved(saved, Path(spec) if spec else None)
    printing = Printing(results, letter_reader(results, saved), wanted, trust_code)
    Renderer(results, trust_code)  # refuses a style's own templates before any work
    audited = take_up(results, plan, printing.reader, trust_code)
    backgrounds, method = audited.backgrounds, audited.explaining.explainer.method
    source = cases if isinstance(cases, pd.DataFrame) else str(Path(cases).absolute())
    rows = read_cases(backgrounds.context, source, "--cases", method.same, bad_rows="report")
    require_own_ids(rows, [case for case in rows.ids if case.strip()])
    faults, stems = _faults(rows, audited), file_stems(rows.ids)

    identity = {"audit": results.provenance.fingerprint, "cases": rows.table.sha256}
    name = "cases" if isinstance(cases, pd.DataFrame) else Path(cases).name.split(".")[0]
    own = f"{name}-{sha256(''.join(identity.values()).encode())[:10]}"
    folder = BatchFolder(
        Path(out) if out else (saved if saved.is_dir() else saved.parent) / "letters" / own,
        identity,
        (f"{stem}.{form}" for stem in stems for form in FORMATS),
    )
    sound = [position for position in range(len(rows)) if position not in faults]
    due = [p for p in sound if not folder.has(p, [f"{stems[p]}.{form}" for form in wanted])]
    progress(0, len(due))
    letters = _letters(rows.take(np.array(due, dtype=int)), audited, printing, jobs, scheduler)
    with parallel.reproducibly(jobs), closing(letters):
        for done, letter in enumerate(letters, 1):
            stem = stems[letter.position]
            if letter.row is not None:
                _keep(letter, folder, stem, results.about.style)
                folder.record(letter.position, [rows.ids[letter.position], stem, *letter.row])
            if letter.fault:
                faults[letter.position] = letter.fault
            progress(done, len(due))

    problems = [Problem(rows.where(p), rows.ids[p], faults[p]) for p in sorted(faults)]
    folder.write_table(REASONS, reasons_header(method.reasons, bool(results.about.decision)), folder.rows())
    (folder.path / PROBLEMS).unlink(missing_ok=True)
    if problems:
        folder.write_table(PROBLEMS, ["place", "id", "problem"], map(astuple, problems))
    written, kept = sum(position not in faults for position in due), len(sound) - len(due)
    return Letters(folder.path, written, kept, problems, _notes(rows, audited), results.verdict != "pass")


def _formats(formats: str | Iterable[str]) -> frozenset[str]:
    wanted = check_formats(formats)
    for name in sorted(wanted - set(FORMATS)):
        raise InputError(
            "--format", f"A letter has no format '{name}'.", f"Choose from: {', '.join(FORMATS)}."
        )
    return wanted


def _faults(rows: Rows, audited: Audited) -> dict[int, str]:
    """The rows that can have no letter, as far as that is known without the model."""
    faults = {p: fault.removeprefix(rows.where(p)).lstrip(",: ") for p, fault in rows.table.rejected.items()}
    faults = {p: "The id is missing." for p, case in enumerate(rows.ids) if not case.strip()} | faults
    for key, positions in audited.backgrounds.by_key(rows.frame).items():
        if shortage := audited.backgrounds.shortage(key):
            for position in positions.tolist():
                faults.setdefault(position, f"It can have no letter: {shortage}.")
    return faults


def _notes(rows: Rows, audited: Audited) -> list[str]:
    unseen = [f"{sum(levels.values()):,} in {name}" for name, levels in rows.table.unseen.items()]
    notes = rows.table.notes + [f"Values that the model never saw: {', '.join(unseen)}."] * bool(unseen)
    if extreme := sum(map(bool, outside(rows.frame, audited.explaining.explainer.bounds))):
        notes.append(
            f"Cases with a value far outside the audited range: {extreme:,}. See out_of_range in reasons.csv."
        )
    return notes


def _letters(
    rows: Rows, audited: Audited, printing: Printing, jobs: int | None, scheduler: str | None
) -> Generator[Letter, None, None]:
    if not len(rows):
        return
    cores = jobs or (CLUSTER_JOBS if scheduler else parallel.jobs())
    processes = cores if scheduler else min(cores, -(-len(rows) // WORTH_A_PROCESS))
    threads = 1 if scheduler else cores // processes
    explaining = audited.explaining
    tasks = (
        partial(explain_and_print, explaining, printing, unit, threads)
        if audited.portable
        else partial(printing, explaining(unit))
        for unit in _units(rows, audited, processes)
    )
    with executor_for(processes, scheduler) as executor:
        for letters in as_finished(executor, tasks, in_flight=2 * processes - 1):
            yield from letters


def _units(rows: Rows, audited: Audited, processes: int) -> Iterator[Unit]:
    """Even pieces, so many that every process gets the same number."""
    backgrounds, context = audited.backgrounds, audited.backgrounds.context
    size = len(rows) / (processes * -(-len(rows) // (processes * LARGEST_UNIT)))
    for key, members in backgrounds.by_key(rows.frame).items():
        peers = Peers.of(context, backgrounds.comparison(key))
        pieces: list[Ints] = np.array_split(
            members, min(int(np.ceil(len(members) / size - 1e-9)), len(members))
        )
        for piece in map(rows.take, pieces):
            yield Unit(context.subject.inputs(piece).set_axis(piece.positions), piece.ids, peers)


def _keep(letter: Letter, folder: BatchFolder, stem: str, style: Style) -> None:
    html = letter.body and Page(stem, letter.body).html(style).encode()
    for form, content in (("html", html), ("pdf", letter.pdf), ("json", letter.record)):
        if content:
            folder.write(f"{stem}.{form}", content)
