"""Read YAML as plain text values, within limits, and remember the line of every key."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml
from charset_normalizer import from_bytes

from audit import limits
from audit.errors import InputError

Location = tuple[str | int, ...]
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # the first that fits is the one
_CORE = "tag:yaml.org,2002:"
_PLAIN_TAGS = {_CORE + name for name in ("str", "int", "float", "bool", "null", "timestamp", "value")}
# libyaml is far quicker, and takes a tab after a colon or before a comment, as YAML allows.
_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
# A line up to its value. Text that is copied from a web page has no-break spaces there.
_LEAD = re.compile(r"^[ \xa0]*(?:-[ \xa0]+)*(?:[\w.-]+:[ \xa0]+)?", re.MULTILINE)


@dataclass(frozen=True)
class Source:
    """A spec before validation.

    Scalars from YAML stay as typed, so that `yes`, `007` and `1.10` reach the key that knows their type.
    """

    content: Any
    path: Path | None = None
    lines: dict[Location, int] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.path.parent if self.path else Path.cwd()

    def place(self, *location: str | int) -> str:
        """Such as "audit.yaml, line 7, data.target". The line is that of the nearest key given."""
        keys = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location)
        prefixes = (location[:size] for size in range(len(location), 0, -1))
        line = next((f"line {self.lines[prefix]}" for prefix in prefixes if prefix in self.lines), None)
        return ", ".join(filter(None, [self.path.name if self.path else "spec", line, keys.lstrip(".")]))


def read_source(path: Path) -> Source:
    try:
        with path.open("rb") as file:
            raw = file.read(limits.SPEC_BYTES + 1)
    except OSError as error:
        raise InputError(str(path), f"It cannot be read: {error.strerror}.", "Check the path.") from None
    if len(raw) > limits.SPEC_BYTES:
        raise InputError(
            path.name, f"It is larger than {limits.SPEC_BYTES:,} bytes.", "Check that it is the YAML file."
        )
    # The library's own ranking would read a lone "€" in UTF-8 as three characters of cp1252.
    matches = from_bytes(raw, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    decoded = min(matches, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    if decoded is None:
        raise InputError(path.name, "It is not text.", "Give a YAML file, saved as UTF-8.")
    text = _LEAD.sub(lambda lead: lead[0].replace("\xa0", " "), str(decoded))
    try:
        _check_depth(text, path)
        builder = _Builder(path)
        root = yaml.compose(text, _LOADER)
        return Source(root and builder.build(root, ()), path, builder.lines)
    except yaml.YAMLError as error:
        raise _syntax_error(error, text, path) from None


def _at(path: Path, mark: Any) -> str:
    return f"{path.name}, line {mark.line + 1}"


def _syntax_error(error: yaml.YAMLError, text: str, path: Path) -> InputError:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return InputError(path.name, "It holds characters that are not text.", "Save it again as UTF-8.")
    if "nesting depth" in str(error.problem):  # libyaml looks ahead, and has a limit of its own
        return _too_deep(_at(path, error.problem_mark))
    line = "".join(text.splitlines()[error.problem_mark.line :][:1])
    if re.search("escape|hex", str(error.problem)):
        remedy = "Write a Windows path without quotes, or in single quotes."
    elif line.lstrip(" ").startswith("\t"):
        remedy = "Use spaces in place of tabs."
    elif line.startswith("```"):
        remedy = "Delete the lines of backticks that were copied with it."
    elif re.search(r"[:\[,] *[-,?%*@] *(?:[],}#]|$)", line):
        remedy = 'Put quotes around a value that is only a sign, as in "," or "?".'
    else:
        remedy = "Check the indentation and brackets, and put quotes around text that holds a colon."
    return InputError(_at(path, error.problem_mark), f"This is not valid YAML: {error.problem}.", remedy)


def _too_deep(place: str) -> InputError:
    return InputError(place, f"It is nested more than {limits.SPEC_DEPTH} levels deep.", "Flatten it.")


def _check_depth(text: str, path: Path) -> None:
    """The parser is iterative and the composer is not, so the depth is checked first."""
    depth = 0
    for event in yaml.parse(text, _LOADER):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > limits.SPEC_DEPTH:
            raise _too_deep(_at(path, event.start_mark))


@dataclass
class _Builder:
    path: Path
    lines: dict[Location, int] = field(default_factory=dict)
    values: int = 0

    def build(self, node: yaml.Node, location: Location, depth: int = 0) -> Any:
        place = _at(self.path, node.start_mark)
        self.values += 1
        if self.values > limits.SPEC_VALUES:
            raise InputError(place, f"It holds more than {limits.SPEC_VALUES:,} values.", "Shorten it.")
        if depth > limits.SPEC_DEPTH:  # reached through aliases
            raise _too_deep(place)
        if node.tag == _CORE + "map" and isinstance(node, yaml.MappingNode):
            return self._mapping(node, location, depth)
        if node.tag == _CORE + "seq" and isinstance(node, yaml.SequenceNode):
            self.lines |= {(*location, i): item.start_mark.line + 1 for i, item in enumerate(node.value)}
            return [self.build(item, (*location, i), depth + 1) for i, item in enumerate(node.value)]
        if node.tag not in _PLAIN_TAGS or not isinstance(node, yaml.ScalarNode):
            raise InputError(place, "YAML tags are not read.", "Remove the tag, or put the text in quotes.")
        return None if node.tag == _CORE + "null" else node.value

    def _mapping(self, node: yaml.MappingNode, location: Location, depth: int) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key, value in node.value:
            place = _at(self.path, key.start_mark)
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(place, "A key here is not plain text.", "Put text with braces in quotes.")
            if key.tag == _CORE + "merge" and isinstance(value, yaml.MappingNode):
                merged |= self.build(value, location, depth + 1)
            elif key.value in own:
                raise InputError(place, f"The key '{key.value}' is given twice.", "Merge the two entries.")
            else:
                self.lines[(*location, key.value)] = key.start_mark.line + 1
                own[key.value] = self.build(value, (*location, key.value), depth + 1)
        return merged | own
