"""The model and the tables under audit, loaded and checked against the spec."""

from audit.subject.load import load_subject
from audit.subject.rows import Rows
from audit.subject.subject import Subject

__all__ = ["Rows", "Subject", "load_subject"]
