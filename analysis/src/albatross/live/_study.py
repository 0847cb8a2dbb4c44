"""A study and its settings, from Python's values to the text that the program reads."""

import json
import math
import os
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Study = str | os.PathLike[str] | Mapping[str, Any]
Settings = Mapping[str, Any]

_KEYS_OF_TABLES = {"inputs", "candidates", "draws"}
_DEEPEST = 20


@dataclass
class StudyFile:
    path: str
    assignments: list[str]
    places: list[str] = field(default_factory=list)  # for a dict: what each line of the file was, as in study['steps']

    def explain(self, message: str) -> str:
        """The program's message, with the places in a dict named by their keys."""
        if not self.places:
            return message

        def place(match: re.Match[str]) -> str:
            return self.places[min(int(match[1] or 1), len(self.places)) - 1]

        return re.sub(re.escape(self.path) + r"(?::(\d+))?", place, message)


def _plain(value: Any, key: str, from_here: bool, depth: int = 0) -> Any:
    """Only what JSON holds. With `from_here`, the names of tables are taken from the working folder."""
    if depth > _DEEPEST:
        raise ValueError(f"'{key}' is nested too deeply, or holds itself")
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(name): _plain(item, str(name), from_here, depth + 1) for name, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(item, key, from_here, depth + 1) for item in value]
    names_table = from_here and isinstance(value, str) and key.rpartition(".")[2] in _KEYS_OF_TABLES
    if isinstance(value, os.PathLike) or (names_table and (os.path.isfile(value) or re.search(r"\.[a-z]+$", value))):
        return os.path.abspath(value)
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise ValueError(f"'{key}' cannot be {value!r}: a study holds numbers, text, lists and dicts")


def _lines(value: Any, place: str, before: str = "", after: str = "") -> Iterator[tuple[str, str]]:
    """JSON, which is YAML too, with each item on a line of its own; and the place of each line."""
    if isinstance(value, dict):
        brackets, items = "{}", [(key, f"{_json(key)}: ", item) for key, item in value.items()]
    elif isinstance(value, list):
        brackets, items = "[]", [(index, "", item) for index, item in enumerate(value)]
    else:
        yield before + _json(value) + after, place
        return
    indent = " " * (len(before) - len(before.lstrip()))
    yield before + brackets[0], place
    for count, (key, label, item) in enumerate(items, start=1):
        yield from _lines(item, f"{place}[{key!r}]", f"{indent}  {label}", "," if count < len(items) else "")
    yield indent + brackets[1] + after, place


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _assignments(settings: Settings | None, from_here: bool) -> list[str]:
    """As for --set: text is YAML already."""
    if not isinstance(settings, Mapping | None):
        raise ValueError(f"settings must be a dict, such as {{'design': 'robust'}}, not {settings!r}")
    assignments = []
    for key, value in (settings or {}).items():
        plain = _plain(value, str(key), from_here)
        assignments.append(f"{key}={plain if isinstance(value, str) and plain == value else _json(plain)}")
    return assignments


@contextmanager
def study_file(study: Study, settings: Settings | None) -> Iterator[StudyFile]:
    if isinstance(study, str | os.PathLike):
        yield StudyFile(os.path.expanduser(study), _assignments(settings, from_here=False))
        return
    if not isinstance(study, Mapping):
        raise ValueError(f"a study is a path or a dict, not {study!r}")
    lines, places = zip(*_lines(_plain(study, "study", from_here=True), "study"), strict=True)
    with tempfile.TemporaryDirectory(prefix="albatross-") as folder:
        path = Path(folder, "study.yaml")
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
        yield StudyFile(str(path), _assignments(settings, from_here=True), list(places))
