"""The glyphs, widths and kerning of the bundled typeface, in thousandths of the font's size."""

from functools import cache, lru_cache
from typing import Any

from fontTools.ttLib import TTFont

from audit.render.environment import TEMPLATES

WEIGHTS = {400: "Regular", 600: "SemiBold"}
COMMON = frozenset([*map(chr, range(32, 127)), *"\N{NO-BREAK SPACE}“”‘’−–·…€£"])


class Face:
    def __init__(self, weight: int) -> None:
        font = TTFont(TEMPLATES / "fonts" / f"Inter-{WEIGHTS[weight]}.otf")
        self._scale = 1000 / font["head"].unitsPerEm
        self._names = {chr(code): name for code, name in font.getBestCmap().items()}
        self._pairs = [table for lookup in font["GPOS"].table.LookupList.Lookup for table in lookup.SubTable]
        self.glyphs = {character: font.getGlyphID(name) for character, name in self._names.items()}
        self.widths = {c: round(font["hmtx"][name][0] * self._scale) for c, name in self._names.items()}
        self.rise = (font["hhea"].ascent + font["hhea"].descent) * self._scale / 2
        """How far the baseline lies below the middle of a line."""
        self.shaped = lru_cache(maxsize=4096)(self._shaped)
        self._kerning = cache(self._kerning_of)

    def _shaped(self, word: str) -> tuple[str, int]:
        """A word as the operand of PDF's TJ, and its width."""
        parts, width = [], 0
        for character, following in zip(word, [*word[1:], None], strict=True):
            kerning = self._kerning(character, following) if following else 0
            parts.append(f"{self.glyphs[character]:04x}" + (f">{-kerning}<" if kerning else ""))
            width += self.widths[character] + kerning
        return f"<{''.join(parts)}>", width

    def _kerning_of(self, first: str, second: str) -> int:
        """A table lists single pairs (format 1) or pairs of classes. The first to hold it decides."""
        left, right = self._names[first], self._names[second]
        for table in (table for table in self._pairs if left in table.Coverage.glyphs):
            if table.Format == 2:
                row = table.Class1Record[table.ClassDef1.classDefs.get(left, 0)]
                return self._advance(row.Class2Record[table.ClassDef2.classDefs.get(right, 0)])
            for pair in table.PairSet[table.Coverage.glyphs.index(left)].PairValueRecord:
                if pair.SecondGlyph == right:
                    return self._advance(pair)
        return 0

    def _advance(self, pair: Any) -> int:
        return round(float(getattr(pair.Value1, "XAdvance", 0) * self._scale))


@cache
def face(weight: int) -> Face:
    return Face(weight)


@cache
def repertoire() -> frozenset[str]:
    """The characters that can be set one after another. A soft hyphen cannot."""
    return frozenset.intersection(*(frozenset(face(weight).glyphs) for weight in WEIGHTS)) - {
        "\N{SOFT HYPHEN}"
    }
