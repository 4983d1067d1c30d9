"""Exit codes, and errors as messages."""

import logging
import signal
from enum import IntEnum
from typing import Any

import click

from audit.errors import InputError
from audit.render import PdfUnavailable

log = logging.getLogger("audit")


class Exit(IntEnum):
    PASS = 0
    FAIL = 1
    BAD_INPUT = 2
    REVIEW = 3
    INCOMPLETE = 4
    INTERRUPTED = 130


def complain(message: str) -> None:
    from audit.words import printable

    click.echo(printable(message), err=True)


def _debug(_context: click.Context, _option: click.Parameter, wanted: bool) -> None:
    if wanted:
        log.addHandler(logging.StreamHandler())
        log.setLevel(logging.DEBUG)


debug_option = click.option(
    "--debug", is_flag=True, expose_value=False, callback=_debug, help="Print the traceback of a crash."
)
trust_option = click.option(
    "--trust-code", is_flag=True, help="Allow inputs that can run code: pickles, imports and templates."
)


class Guarded(click.Group):
    """Python exits with 1 on a crash, which a pipeline would read as "the model failed"."""

    def invoke(self, ctx: click.Context) -> Any:
        # A polite kill becomes Ctrl-C, so that scratch files are removed.
        earlier = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit, BrokenPipeError):
            raise
        except InputError as error:
            complain(f"Error: {error.place}\n  {error.cause}\n  {error.remedy}")
            ctx.exit(Exit.BAD_INPUT)
        except KeyboardInterrupt:
            complain("Interrupted. No report is half-written.")
            ctx.exit(Exit.INTERRUPTED)
        except PdfUnavailable as error:
            complain(f"The HTML was written, but not every PDF. {error}")
        except OSError as error:
            log.debug("A file could not be written.", exc_info=True)
            complain(f"Error: writing failed: {error.strerror or error}. Earlier reports are as they were.")
        except MemoryError:
            complain("Error: this machine ran out of memory. Audit fewer rows, or use fewer --jobs.")
        except Exception as error:
            log.debug("The command crashed.", exc_info=True)
            complain(f"Error: it stopped on {type(error).__name__}: {error}. Run with --debug to see where.")
        finally:
            signal.signal(signal.SIGTERM, earlier)
        raise click.exceptions.Exit(Exit.INCOMPLETE)
