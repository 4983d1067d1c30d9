"""Import a module that lies beside a spec."""

import importlib
import sys
from pathlib import Path
from types import ModuleType


def import_from(base: Path, name: str) -> ModuleType:
    """Import with `base` first on the path, and forget the modules that came from it.

    Two specs may each have a `model.py`. Were the first remembered, the second audit would silently
    report on the first one's model.
    """
    folder = base.resolve()
    top = name.partition(".")[0]
    hidden = {}
    if (folder / f"{top}.py").is_file() or (folder / top / "__init__.py").is_file():
        strangers = [key for key in sys.modules if key.partition(".")[0] == top and not _lies_in(folder, key)]
        hidden = {key: sys.modules.pop(key) for key in strangers}
    before = set(sys.modules)
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    try:
        return importlib.import_module(name)
    finally:
        for key in [key for key in set(sys.modules) - before if _lies_in(folder, key)]:
            del sys.modules[key]
        sys.modules.update(hidden)
        sys.path.remove(str(folder))


def _lies_in(folder: Path, name: str) -> bool:
    """Whether the module was found directly in the folder, not in an environment somewhere below it."""
    top = name.partition(".")[0]
    module = sys.modules.get(top)
    places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
    return any(place and Path(place) in (folder / top, folder / f"{top}.py") for place in places)
