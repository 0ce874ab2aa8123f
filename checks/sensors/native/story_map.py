"""Which unit of work builds which story or requirement."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

_UNIT_ID = re.compile(r"\bU\d+\b", re.ASCII | re.IGNORECASE)
_WORD = re.compile(r"[^\s,;/]+")
_TRACED = re.compile(r"\b(?:N?FR\d++(?:\.\d++)?|US\d++\.\d++)\b", re.ASCII)


class StoryMap:
    def __init__(self, text: str, units: Iterable[str], unit_table: str) -> None:
        self._names = {unit.lower(): unit for unit in units}
        for cells in _rows(unit_table):
            unit = next(filter(None, map(self.unit_named, cells)), None)
            if unit and (short := _UNIT_ID.search(" ".join(cells))):
                self._names.setdefault(short[0].lower(), unit)
        self._mentions: dict[str, list[set[str]]] = defaultdict(list)
        self._owners: list[tuple[list[str], set[str]]] = []
        for cells in _rows(text):
            self._add(cells)

    def _add(self, cells: list[str]) -> None:
        named = [{self.unit_named(word) for word in _WORD.findall(cell)} for cell in cells]
        mentioned = {unit for cell in named for unit in cell if unit}
        # A unit in a cell of its own is given the row. One in a remark is only mentioned.
        owners = {unit for cell in named if all(cell) for unit in cell if unit}
        ids = _TRACED.findall(" ".join(cells)) if mentioned else []
        self._owners.append((ids, owners or mentioned))
        for traced in ids:
            self._mentions[traced].append(mentioned)

    def unit_named(self, word: str) -> str | None:
        """By its name, its folder such as `u2-cart`, or its id such as `U2`."""
        word = word.strip("`* ").lower()
        return self._names.get(word) or self._names.get(re.sub(r"^u\d+-", "", word))

    def places(self, traced: str, unit: str | None = None) -> bool:
        return any(unit is None or unit in units for units in self._mentions.get(traced, ()))

    def owed_by(self, unit: str) -> list[str]:
        return [traced for ids, owners in self._owners if unit in owners for traced in ids]


def _rows(text: str) -> Iterator[list[str]]:
    for line in map(str.strip, text.split("\n")):
        if line.startswith("|"):
            yield line.strip("|").split("|")
