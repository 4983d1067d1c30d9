"""Typed English, reduced to plain lower-case words that rules can match."""

import re
import unicodedata
from functools import cache

_SPELLED_OUT = (
    (r"\bwon'?t\b", "will not"),
    (r"\b(can'?t|cannot)\b", "can not"),
    (r"\b(do|does|did|is|are|was|were|has|have|had|would|could|should)n'?t\b", r"\1 not"),
    (r"\b(would|could|should)'?ve\b|\b(would|could|should) of\b", r"\1\2 have"),
    (r"\b(what|how|why|who|where|that|there)'?s\b", r"\1 is"),
    (r"\b(it|he|she)'s\b", r"\1 is"),
    (r"\b(what|how|why)'d\b", r"\1 did"),
    (r"\blet'?s\b", "let us"),
    (r"\bi'?m\b", "i am"),
    (r"'re\b", " are"),
    (r"'ve\b", " have"),
    (r"'ll\b", " will"),
    (r"'d\b", " would"),
    (r"'s\b|'", ""),
    (r"\bw/o\b", "without"),
    (r"\bw/", "with "),
    (r"\b(mr|mrs|ms|dr|st|no|vs|approx)\.(?= ?\w)", r"\1 "),
    (r"\b(e\.g|i\.e)\.", ""),
    (r"(?<=\d)[.,](?=\d)", ""),
    (r"%", " percent "),
    (r"#", " number "),
    (r"->|=>|→", " leads to "),
    (r" [-–]+ |—|--|[;:]", " , "),
)
_SHORTHAND = {
    "abt": "about", "algo": "algorithm", "bc": "because", "coz": "because", "cuz": "because",
    "cld": "could", "cud": "could", "gonna": "going to", "hw": "how", "ppl": "people",
    "r": "are", "shd": "should", "shld": "should", "shud": "should", "teh": "the", "u": "you",
    "v": "versus", "vs": "versus", "wanna": "want to", "wat": "what", "wht": "what", "wich": "which",
    "wil": "will", "wld": "would", "wud": "would", "wy": "why", "wether": "whether",
}  # fmt: skip
# Slips are mended only towards words on which a rule turns. With no dictionary at hand, a wider list
# would turn good words into others.
_MENDED = """
    accuracy accurate actually affect alarms algorithm applicant because believe better caused change changing
    confident correct customer decrease declined depend depends difference driving effect error
    estimate estimates explain factor factors feature features flagged forecast forecasts happen
    happened happens ignore ignores impact important improve increase increasing influence inputs lower
    matter matters mistakes model often perform performance predict predicted prediction predictions
    raise reason reasons reduce reducing rejected reliable relies rely right score scored scores should
    trust trustworthy variable variables weight what which why worth would wrong
"""
_NO_SLIPS = frozenset({"cased", "diving", "sores"})
_LETTERS_TO_DROP_ONE = 6
_LETTERS_TO_SWAP_A_VOWEL = 8


@cache
def _slips() -> dict[str, str]:
    """Each likely mistyping of a word that matters: letters swapped, doubled or dropped, or a wrong vowel."""
    mended = _MENDED.split()
    slips = {"woud": "would", "wuld": "would", "modl": "model"}
    for word in mended:
        for i in range(1, len(word)):
            head, letter, tail = word[:i], word[i], word[i + 1 :]
            typed = [head + tail[:1] + letter + tail[1:], head + letter * 2 + tail]
            if tail and len(word) >= _LETTERS_TO_DROP_ONE:
                typed.append(head + tail)
            if letter in "aeiou" and len(word) >= _LETTERS_TO_SWAP_A_VOWEL:
                typed += [head + vowel + tail for vowel in "aeiou"]
            slips |= dict.fromkeys(typed, word)
    return {slip: word for slip, word in slips.items() if slip not in mended and slip not in _NO_SLIPS}


def fold(text: str) -> str:
    """Lower case, with no accents and one kind of apostrophe."""
    letters = unicodedata.normalize("NFKD", text.replace("’", "'").replace("‘", "'")).casefold()
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def normalise(text: str) -> str:
    """Words and the marks `, . ?`, with one space between them. Contractions and slips are undone."""
    text = " ".join(fold(text).split())
    for pattern, words in _SPELLED_OUT:
        text = re.sub(pattern, words, text)
    tokens = re.findall(r"[^\W_]+|[,.?]", text.replace("!", "."))
    return " ".join(_SHORTHAND.get(token) or _slips().get(token, token) for token in tokens)


def sentences(normalised: str) -> list[str]:
    """Each keeps its closing mark."""
    return [found.strip() for found in re.findall(r"[^.?]*\w[^.?]*[.?]?", normalised)]
