"""Made-up tables with one leak each, or none. A maker gives the table and the leaking columns."""

import numpy as np
import pandas as pd

ROWS = 2_000
START = pd.Timestamp("2020-01-01")


def honest(rng, task, rows=ROWS, noise=1.2, share=0.3):
    """Eight inputs, of which five matter and one has gaps at random."""
    frame = pd.DataFrame(rng.normal(size=(rows, 6)), columns=list("abcdef"))
    frame["kind"], frame["count"] = rng.choice(list("pqrs"), rows), rng.poisson(3, rows)
    y = frame.a + 0.8 * frame.b + 0.7 * np.abs(frame.c) + (frame.kind == "p") + 0.3 * frame["count"]
    y += noise * rng.normal(size=rows)
    frame["f"] = frame.f.mask(rng.random(rows) < 0.2)
    if task == "binary":
        y = (y > y.quantile(1 - share)).astype(int)
    elif task == "multiclass":
        y = pd.qcut(y, 4, labels=False)
    return frame.assign(y=y)


def planted(task, make, **settings):
    def maker(rng):
        frame = honest(rng, task, **settings)
        leaks = make(frame.y.to_numpy(), rng)
        return frame.assign(**leaks), set(leaks)

    return maker


def copies(noise, count=1):
    return lambda y, rng: {f"copy{i}": y + noise * y.std() * rng.normal(size=len(y)) for i in range(count)}


def flipped(y, rng):
    return {"copy": np.where(rng.random(len(y)) < 0.08, rng.permutation(y), y)}


def gaps(y, rng):
    return {
        "late": np.where(
            rng.random(len(y)) < np.where(y > np.median(y), 0.95, 0.05), np.nan, rng.random(len(y))
        )
    }


def spread_gaps(y, rng):
    which = rng.integers(4, size=len(y))
    return {f"form{i}": np.where((y == 1) & (which == i), np.nan, rng.random(len(y))) for i in range(4)}


def flags(y, rng):
    which = rng.integers(5, size=len(y))
    return {f"flag{i}": (y == 1) & (which == i) for i in range(4)}


def refund(y, rng):
    return {"refund": y * (rng.random(len(y)) < 0.35) * rng.gamma(2, 50, len(y))}


def status(y, rng):
    usual = rng.choice(["open", "pending", "current"], len(y))
    ended = rng.choice(["written off", "in collection"], len(y))
    return {"status": np.where((y == 1) & (rng.random(len(y)) < 0.6), ended, usual)}


def closing_date(y, rng):
    return {"closed": pd.Series(START + pd.to_timedelta(rng.integers(900, size=len(y)), "D")).where(y == 1)}


def deadline(y, rng):
    due = rng.integers(900, size=len(y))
    paid = due + np.where(y == 1, 1, -1) * rng.integers(1, 60, len(y))
    return {"due": START + pd.to_timedelta(due, "D"), "paid": START + pd.to_timedelta(paid, "D")}


def parts(count):
    def make(y, rng):
        offsets = y.std() * rng.normal(size=(count, len(y)))
        return {f"part{i}": y / count + offset for i, offset in enumerate(offsets - offsets.mean(axis=0))}

    return make


def product(rng):
    frame, units = honest(rng, "regression"), rng.integers(1, 20, ROWS)
    total = np.exp(frame.y / 3)
    return frame.assign(y=total, units=units, price=total / units), {"units", "price"}


def row_number(y, rng):
    return {"row": np.argsort(np.argsort(y + 1.5 * y.std() * rng.normal(size=len(y))))}


def batch_id(y, rng):
    return {"id": 10**8 * (1 + (y ^ (rng.random(len(y)) < 0.05))) + rng.integers(10**8, size=len(y))}


LEAKY = {
    "noisy copy, R² 0.96": planted("regression", copies(0.2)),
    "noisy copy, R² 0.8": planted("regression", copies(0.5)),
    "noisy copy, R² 0.67": planted("regression", copies(0.7)),
    "noisy copy, R² 0.5": planted("regression", copies(1)),
    "noisy copy of a class": planted("binary", copies(1)),
    "three noisy copies": planted("regression", copies(0.25, 3)),
    "label with slips, four classes": planted("multiclass", flipped),
    "gaps, class": planted("binary", gaps),
    "gaps, amount": planted("regression", gaps),
    "gaps spread over four columns": planted("binary", spread_gaps),
    "four flags": planted("binary", flags, share=0.1),
    "refund for a third of a class": planted("binary", refund),
    "text status": planted("binary", status),
    "closing date": planted("binary", closing_date),
    "date past its deadline": planted("binary", deadline),
    "sum of three parts": planted("regression", parts(3)),
    "sum of seven parts": planted("regression", parts(7)),
    "product of two": product,
    "row number of a roughly sorted file": planted("regression", row_number),
    "ids handed out by class": planted("binary", batch_id),
}


def clean(task, make=lambda y, rng: {}, **settings):
    return lambda rng: (planted(task, make, **settings)(rng)[0], set())


def wide(y, rng):
    return {f"noise{i}": rng.normal(size=len(y)) for i in range(60)}


def safe_gaps(y, rng):
    """A gap makes the rare class three times rarer, without ruling it out."""
    return {"form": np.where(rng.random(len(y)) < np.where(y == 1, 0.12, 0.35), np.nan, rng.random(len(y)))}


def measurements(y, rng):
    return {f"size{i}": y + (0.35 + 0.1 * i) * rng.normal(size=len(y)) for i in range(5)}


def one_strong_cause(rng):
    frame = honest(rng, "regression", noise=0.3)
    return frame.assign(y=frame.y + 1.2 * frame.a), set()


CLEAN = {
    "regression": clean("regression"),
    "regression, little noise": clean("regression", noise=0.3),
    "one strong cause": one_strong_cause,
    "binary": clean("binary"),
    "binary, little noise": clean("binary", noise=0.3),
    "four classes": clean("multiclass"),
    "rare class": clean("binary", share=0.02),
    "rare class, gaps that lower the risk": clean("binary", safe_gaps, share=0.02),
    "no signal": clean("binary", noise=1000),
    "120 rows, 68 columns": clean("binary", wide, rows=120, share=0.1),
    "an id that says nothing": clean("binary", lambda y, rng: {"id": np.arange(len(y))}),
    "easy: five good measurements": clean("binary", measurements),
}
