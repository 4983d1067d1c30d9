"""Letters for new cases, from a finished audit."""

from audit.letters.batch import Letters, write_letters
from audit.letters.work import Problem

__all__ = ["Letters", "Problem", "write_letters"]
