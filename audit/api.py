"""Audits from Python. The command line is a thin layer over this."""

import datetime
import html
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from audit.changes import Changes, compare
from audit.output import publishing, spec_path
from audit.parallel import reproducibly, workers
from audit.plan import Plan, make_plan
from audit.render import DEFAULT_FORMATS, check_formats
from audit.render.toolchain import toolchain
from audit.results import CheckResult, Finding, Results, Verdict, read_results


@dataclass(frozen=True, repr=False)
class Audit:
    """A finished audit. It holds the results alone, with no model or table."""

    results: Results
    spec: Path | None = None
    """The spec's file, if it had one."""
    trust_code: bool = False
    """Whether the style's own templates may run."""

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
        with (
            workers(jobs),
            publishing(Path(folder), spec=self.spec, tools=toolchain("pdf" in wanted)) as stage,
        ):
            names = write_results(self.results, stage)
            written = write_reports(self.results, stage, wanted, progress, self.trust_code)
        written.raise_if_incomplete()
        return [Path(folder) / name for name in (*written.names, *names)]

    def html(self, audience: str | None = None) -> str:
        """One reader's report as a page: by default the first reader's, and for letters the first case's."""
        from audit.render.pages import first_page

        return first_page(self.results, audience, self.trust_code)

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
    scheduler: str | None = None,
) -> Audit:
    """Audit the model of a spec, given as a file or a mapping. Live objects stand in for its files."""
    given = {"model": model, "holdout": holdout, "train": train, "current": current}
    live = {key: value for key, value in given.items() if value is not None}
    plan = make_plan(spec, audiences, live, policy)
    return execute(plan, live=live, trust_code=trust_code, jobs=jobs, scheduler=scheduler)


def execute(
    plan: Plan,
    *,
    live: Mapping[str, Any] | None = None,
    trust_code: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    date: datetime.date | None = None,
    progress: Callable[[str], None] = lambda step: None,
) -> Audit:
    progress("Reading the model and the tables")
    from audit.cluster import cluster
    from audit.runner import run_plan
    from audit.subject import load_subject

    with cluster(scheduler) if scheduler else nullcontext() as remote:
        with reproducibly(jobs):
            subject = load_subject(plan, live or {}, trust_code)
        with reproducibly(jobs):  # again, for the libraries that the model brought
            results = run_plan(plan, subject, date or datetime.date.today(), progress, remote)
    return Audit(results, plan.source.path and plan.source.path.absolute(), trust_code)


def load(path: str | Path, *, trust_code: bool = False) -> Audit:
    """Open a saved audit, given its folder or its results.json."""
    path = Path(path)
    return Audit(read_results(path), spec_path(path if path.is_dir() else path.parent), trust_code)


def diff(old: Audit | str | Path, new: Audit | str | Path) -> Changes:
    """What changed between two audits, each given as itself, its folder or its results.json."""
    before, after = (one.results if isinstance(one, Audit) else read_results(Path(one)) for one in (old, new))
    return compare(before, after)


def render_saved(
    path: Path, out: Path | None, formats: str, jobs: int | None, trust_code: bool
) -> tuple[Path, list[str]]:
    """Render a saved audit. In its own folder, results.json and the files not asked for stay as they are."""
    from audit.render.files import RESULTS, write_reports

    path = path / RESULTS if path.is_dir() else path
    audit, folder = load(path, trust_code=trust_code), out or path.parent
    if folder.resolve() != path.parent.resolve():
        return folder, [
            file.relative_to(folder).as_posix() for file in audit.write(folder, formats, jobs=jobs)
        ]
    wanted = check_formats(formats)
    with workers(jobs), publishing(folder, add=True, tools=toolchain("pdf" in wanted)) as stage:
        written = write_reports(audit.results, stage, wanted, lambda step: None, trust_code)
    written.raise_if_incomplete()
    return folder, written.names
