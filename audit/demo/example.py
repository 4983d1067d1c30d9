"""What an example is made of."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

FILES = Path(__file__).parent / "files"


@dataclass(frozen=True)
class Example:
    spec: str
    model: Any
    tables: dict[str, pd.DataFrame]
