"""Audits from Python. The command line is a thin layer over this."""

import datetime
import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.output import publishing, spec_path
from audit.parallel import workers
from audit.plan import Plan, make_plan
from audit.render import DEFAULT_FORMATS, check_formats
from audit.results import CheckResult, Finding, Results, Verdict, read_results


@dataclass(frozen=True, repr=False)
class Audit:
    """A finished audit. It holds the results alone, with no model or table."""

    results: Results
    spec: Path | None = None
    """The spec's file, if it had one."""

    @property
    def verdict(self) -> Verdict:
        return self.results.verdict

    @property
    def checks(self) -> dict[str, CheckResult]:
        return self.results.checks

    @property
    def findings(self) -> list[Finding]:
        return self.results.findings

    def write(
        self,
        folder: str | Path,
        formats: str | Iterable[str] = DEFAULT_FORMATS,
        *,
        jobs: int | None = None,
        progress: Callable[[str], None] = lambda step: None,
    ) -> list[Path]:
        """Write results.json and the reports, in place of an earlier audit's files in that folder.

        Without Pango the other files are still written, and then `PdfUnavailable` is raised.
        """
        from audit.render.files import write_reports, write_results

        wanted = check_formats(formats)
        with workers(jobs), publishing(Path(folder), spec=self.spec) as stage:
            names = write_results(self.results, stage)
            written = write_reports(self.results, stage, wanted, progress)
        written.raise_if_incomplete()
        return [Path(folder) / name for name in (*written.names, *names)]

    def html(self, audience: str | None = None) -> str:
        """One reader's report as a page: by default the first reader's, and for letters the first case's."""
        from audit.render.pages import first_page

        return first_page(self.results, audience)

    def __repr__(self) -> str:
        lines = (f"  {f.severity}: {f.message}" for f in self.findings)
        return "\n".join([f"Audit of {self.results.about.title}: {self.verdict}", *lines])

    def _repr_html_(self) -> str:
        # A frame keeps the report's styles and the notebook's apart.
        style = "width:100%;height:720px;border:1px solid #d5dae1;background:#fff"
        page = html.escape(self.html())
        return f'<iframe title="Audit report" sandbox style="{style}" srcdoc="{page}"></iframe>'


def run(
    spec: str | Path | Mapping[str, Any],
    *,
    model: Any = None,
    holdout: Any = None,
    train: Any = None,
    current: Any = None,
    audiences: Sequence[str] = (),
    policy: str | Path | None = None,
    trust_code: bool = False,
    jobs: int | None = None,
) -> Audit:
    """Audit the model of a spec, given as a file or a mapping. Live objects stand in for its files."""
    given = {"model": model, "holdout": holdout, "train": train, "current": current}
    live = {key: value for key, value in given.items() if value is not None}
    return execute(make_plan(spec, audiences, live, policy), live=live, trust_code=trust_code, jobs=jobs)


def execute(
    plan: Plan,
    *,
    live: Mapping[str, Any] | None = None,
    trust_code: bool = False,
    jobs: int | None = None,
    date: datetime.date | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Audit:
    progress("Reading the model and the tables")
    from threadpoolctl import threadpool_limits

    from audit.runner import run_plan
    from audit.subject import load_subject

    # BLAS adds in an order that depends on its threads; the checks spread their own work instead.
    with workers(jobs), threadpool_limits(1, "blas"):
        subject = load_subject(plan, live or {}, trust_code)
        results = run_plan(plan, subject, date or datetime.date.today(), progress)
    return Audit(results, plan.source.path and plan.source.path.absolute())


def load(path: str | Path) -> Audit:
    """Open a saved audit, given its folder or its results.json."""
    path = Path(path)
    return Audit(read_results(path), spec_path(path if path.is_dir() else path.parent))


def render_saved(path: Path, out: Path | None, formats: str, jobs: int | None) -> tuple[Path, list[str]]:
    """Render a saved audit. In its own folder, results.json and the files not asked for stay as they are."""
    from audit.render.files import RESULTS, write_reports

    path = path / RESULTS if path.is_dir() else path
    audit, folder = load(path), out or path.parent
    if folder.resolve() != path.parent.resolve():
        return folder, [
            file.relative_to(folder).as_posix() for file in audit.write(folder, formats, jobs=jobs)
        ]
    with workers(jobs), publishing(folder, add=True) as stage:
        written = write_reports(audit.results, stage, check_formats(formats), lambda step: None)
    written.raise_if_incomplete()
    return folder, written.names
