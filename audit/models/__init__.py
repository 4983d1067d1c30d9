"""One interface to fitted models, whichever library made them."""

from audit.models.base import Model, Output, Scale, Task, VersionGap
from audit.models.loading import as_model, import_model, load_model

__all__ = ["Model", "Output", "Scale", "Task", "VersionGap", "as_model", "import_model", "load_model"]
