"""The notations of each kind of code. Each reader takes tidy text and returns a `Code`'s value and extra."""

import re
from string import ascii_lowercase
from typing import Any

from knotgym.codes.integers import TOO_LONG, read_nested
from knotgym.codes.pd import MAX_CROSSINGS

Reading = tuple[Any, Any]

_CROSSING_HEAD = re.compile(r"x[pm]?_? ?(?=[\[({])")
_ATLAS_CROSSING = re.compile(r"x_?([0-9]+(?:,[0-9]+){3}|[0-9]{4}(?![0-9]))")
_FOUR_DIGITS = re.compile(r"\[([0-9])([0-9])([0-9])([0-9])\]|\{([0-9])([0-9])([0-9])([0-9])\}")
_DT_LETTERS = re.compile(r"[\[(\"' ]*+([a-z]++)(\.[01]++)?[\])\"' ]*+", re.IGNORECASE)
_GAUSS_PASS = re.compile(r"([ou]) ?([0-9]{1,18}+)(?![0-9])([+-]?)")
_REGINA_PASSES = {"+<": r"o\1+", "+>": r"o\1-", "->": r"u\1+", "-<": r"u\1-"}
_GENERATOR = re.compile(
    r"(?:\\?sigma|σ|s)_?\{?([0-9]{1,9})(?![0-9])\}?(?:\^[{(]?([+-]?[0-9]{1,9})(?![0-9])[})]?)?"
)
_MARKER = re.compile(r"[\"']?([xo])[\"']? ?[=:]")


def _is_lists(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, list) for item in value)


def unwrapped(nested: list[Any]) -> list[Any]:
    """Without the brackets of a call, as in PD([[...]])."""
    return nested[0] if len(nested) == 1 and (nested[0] == [] or _is_lists(nested[0])) else nested


def read_pd(text: str) -> Reading:
    """Nested lists, Mathematica's X[1,4,2,5], the Knot Atlas's X1425, or labels in one flat list."""
    text = text.lower()
    if re.fullmatch(r"\[ ?loop\[[0-9]+\] ?\]", text):
        return [], None
    if "x" in text:
        text = _ATLAS_CROSSING.sub(r"[\1]", _CROSSING_HEAD.sub("", text))
        text = _FOUR_DIGITS.sub(lambda digits: f"[{','.join(filter(None, digits.groups()))}]", text)
    nested = unwrapped(read_nested(text))
    if not any(isinstance(item, list) for item in nested):
        return [nested[start : start + 4] for start in range(0, len(nested), 4)], None
    return nested, None


def read_dt(text: str) -> Reading:
    """Numbers, or letters with a = 2, b = 4 and capitals for negatives."""
    lettered = _DT_LETTERS.fullmatch(text)
    if (lettered and lettered[2]) or re.search(r"\) ?\] ?, ?\[[01, ]*\]\)?$", text):
        raise ValueError("SnapPy's flips after a DT code are not read: give the PD code, from .PD_code()")
    if not lettered:
        return unwrapped(read_nested(text)), None
    letters = lettered[1]
    # SnapPy opens with the crossings, the components and their lengths. The repeat gives it away.
    if len(letters) > 3 and letters[:3] == f"{letters[0]}a{letters[0]}":
        letters = letters[3:]
    if len(letters) > 26 or "".join(sorted(letters.lower())) != ascii_lowercase[: len(letters)]:
        raise ValueError(f"a DT code in letters uses a, b, c, ... once each, unlike {letters[:30]!r}")
    return [
        2 * (ord(letter.lower()) - ord("a") + 1) * (1 if letter.islower() else -1) for letter in letters
    ], None


def split_signs(code: Any) -> Reading:
    """Take apart Sage's oriented Gauss code, [[passes], signs]."""
    has_signs = isinstance(code, list | tuple) and len(code) == 2 and _is_lists(code[0])
    return (code[0], code[1]) if has_signs else (code, None)


def read_gauss(text: str) -> Reading:
    """Signed numbers, Sage's [[numbers], signs], O1 U2, with signs as O1+ U2-, or Regina's +<1 -<2."""
    text = text.lower()
    for oriented, signed in _REGINA_PASSES.items():
        text = re.sub(rf"{re.escape(oriented)}([0-9]+)", signed, text) if oriented in text else text
    if not _GAUSS_PASS.search(text):
        return split_signs(unwrapped(read_nested(text)))
    visits, signs = [], dict[int, int]()
    for side, crossing, sign in _all_terms(_GAUSS_PASS, text, "passes such as O1+ or U2", "[](){}"):
        visits.append(int(crossing) if side == "o" else -int(crossing))
        if sign and signs.setdefault(int(crossing), int(f"{sign}1")) != int(f"{sign}1"):
            raise ValueError(f"crossing {crossing} of the Gauss code is marked both + and -")
    if signs and (unsigned := set(map(abs, visits)) - signs.keys()):
        raise ValueError(f"crossing {min(unsigned)} of the Gauss code has no sign, but others have")
    return [visits], [signs[crossing] for crossing in sorted(signs)] or None


def read_braid(text: str) -> Reading:
    """Numbers, Mathematica's BR[strands, {numbers}], or generators such as σ1 σ2^-3."""
    text = text.lower()
    if not _GENERATOR.search(text):
        nested = read_nested(text)
        if [type(item) for item in nested] == [int, list]:
            return nested[1], nested[0]
        if _is_lists(nested) and len(nested) > 2:
            raise ValueError(f"these are {len(nested)} braid words: give one")
        return (nested[0] if _is_lists(nested) and len(nested) == 1 else nested), None
    word: list[int] = []
    for generator, written in _all_terms(_GENERATOR, text, "generators such as s1 or s2^-3", "[]()*·⋅"):
        power = int(written or 1)
        if len(word) + abs(power) > MAX_CROSSINGS:
            raise ValueError(TOO_LONG)
        word += [int(generator) if power > 0 else -int(generator)] * abs(power)
    return word, None


def _all_terms(term: re.Pattern[str], text: str, examples: str, filler: str) -> list[tuple[str, ...]]:
    """The groups of each match of `term`, in text that holds nothing else but separators and `filler`."""
    rest, count = term.subn(" ", text, count=2 * MAX_CROSSINGS + 1)
    if count > 2 * MAX_CROSSINGS:
        raise ValueError(TOO_LONG)
    if stray := rest.strip(f" ,;{filler}"):
        raise ValueError(f"expected {examples}, but found {stray.split()[0][:20]!r}")
    if sum(map(rest.count, "[({")) != sum(map(rest.count, "])}")):
        raise ValueError("the brackets do not pair up: is the code cut off?")
    return term.findall(text)


def read_grid(text: str) -> Reading:
    """X = [...] and O = [...] in either order, also as a Diagram or a dict prints them; or nested lists."""
    opening, *parts = _MARKER.split(text.lower(), maxsplit=2)
    if not parts:
        return unwrapped(read_nested(text)), None
    if sorted(parts[::2]) != ["o", "x"] or not re.fullmatch(r"(diagram ?)?[\[({]? ?", opening):
        raise ValueError("a grid needs both markers and nothing else, as in X = [2, 1]; O = [1, 2]")
    if opening.strip():
        parts[-1] = re.sub(r"(, ?links ?= ?true)?[\])}]$", "", parts[-1])
    columns = dict(zip(parts[::2], parts[1::2], strict=True))
    return [read_nested(columns["x"]), read_nested(columns["o"])], None
