"""Timing, comparing and reporting, for every row. A row is a function from a `Size` to a `Result`."""

import contextlib
import io
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import click
import numpy as np

HEADER = "| Job | Ours | Best peer | Ratio | Target |\n|---|---|---|---|---|"
PATIENCE = 3.0  # seconds after which a call is not timed again
RUNS = 3


@dataclass(frozen=True)
class Size:
    quick: bool
    skewed: bool

    def of(self, full: int) -> int:
        return max(full // 10, 2) if self.quick else full


@dataclass(frozen=True)
class Result:
    job: str
    ours: float
    peer: str
    theirs: float
    target: float  # the least ratio of theirs to ours
    unit: str = " s"

    def line(self) -> str:
        ratio = self.theirs / self.ours
        verdict = "met" if ratio >= self.target else "**missed**"
        ours, theirs = f"{self.ours:.3g}{self.unit}", f"{self.theirs:.3g}{self.unit}"
        return f"| {self.job} | {ours} | {theirs}, {self.peer} | {ratio:.1f}× | {self.target:g}×, {verdict} |"


Row = Callable[[Size], Result]


@dataclass(frozen=True)
class Peer:
    """`check` gets the answer and raises unless it is ours. `run` does `share` of the job."""

    run: Callable[[], Any]
    check: Callable[[Any], None]
    share: float = 1.0


def timed(call: Callable[[], Any], runs: int = RUNS) -> tuple[Any, float]:
    """The answer, and the best wall-clock time of up to `runs` runs."""
    times: list[float] = []
    while len(times) < runs and sum(times) < PATIENCE:
        # Peers print progress bars.
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            start = time.perf_counter()
            answer = call()
            times.append(time.perf_counter() - start)
    return answer, min(times)


def race(job: str, target: float, ours: Callable[[], Any], peers: Mapping[str, Peer]) -> Result:
    """Time ours, which the caller has run once, against the fastest peer. No time counts unchecked."""
    times = {}
    for name, peer in peers.items():
        answer, seconds = timed(peer.run)
        peer.check(answer)
        times[name] = seconds / peer.share
        note(f"{name}: {times[name]:.3g} s")
    best = min(times, key=times.__getitem__)
    return Result(job, timed(ours)[1], best, times[best], target)


def agrees_with(ours: Any, tolerance: float, outliers: float = 0.0) -> Callable[[Any], None]:
    """A check that all but a share of the numbers match, to within `tolerance` of the largest."""

    def check(theirs: Any) -> None:
        gaps = np.abs(np.asarray(theirs, dtype=float) - np.asarray(ours)) / np.abs(np.asarray(ours)).max()
        if not np.quantile(gaps, 1 - outliers) <= tolerance:
            raise click.ClickException(f"The answers differ, by up to {gaps.max():.2g} of the largest.")

    return check


def note(text: str) -> None:
    click.echo(f"  {text}", err=True)
