"""Tell which kind of code a text or a list holds, however it was typed, printed or pasted."""

import json
import re
import reprlib
import unicodedata
from typing import Any, Literal, NamedTuple, get_args

import numpy as np

from knotgym.codes.curves.polygon import looks_like_points
from knotgym.codes.integers import is_list, read_nested
from knotgym.codes.notations import (
    read_braid,
    read_dt,
    read_gauss,
    read_grid,
    read_pd,
    split_signs,
    unwrapped,
)

MAX_CHARACTERS = 8_000_000

Kind = Literal["pd", "dt", "gauss", "braid", "grid", "name", "curve"]
KINDS: tuple[Kind, ...] = get_args(Kind)

_LABEL = re.compile(
    r"(?:(?P<pd>pd|planar ?diagram)|(?P<dt>dt|dowker(?:[ -]thistlethwaite)?)"
    r"|(?P<gauss>(?:(?:signed|extended|oriented) )?gauss)|(?P<braid>braid|br)|(?P<grid>grid))"
    r"(?:[ _-]?(?:code|notation|word))?(?![a-z_]) ?[:=]? ?",
    re.IGNORECASE,
)
# Notations that no other kind shares, so that they need no label.
_OPENING = re.compile(
    r"[\[({ ]{0,6}(?:(?P<grid>diagram ?\(|[\"']?[xo][\"']? ?[=:])|(?P<pd>x[pm]?_? ?[\[({0-9])"
    r"|(?P<gauss>(?:[ou] ?|[+-][<>])[0-9])|(?P<braid>(?:\\?sigma|σ|s)_?\{?[0-9]))",
    re.IGNORECASE,
)
_NAMED_CODE = re.compile(
    r'"?([\w .-]{1,80}?)"? *([\t,;|=]) *(?="?(?:[\[({]|(?:pd|dt|gauss|braid)\b))', re.IGNORECASE
)
_POINT = re.compile(r"(?=.*\.0*[1-9])([+-]?[0-9]++(\.[0-9]*+)?(e[+-]?[0-9]+)?([ ,;]+|$)){3}", re.IGNORECASE)
_SIGNED_CROSSING = re.compile(r"\s*+([0-9]++[\s,;]++){4}[+-]?1[\s,;]*+")
_TERM = r"(?:[a-z][\w -]{0,30}+|[0-9]{1,3}[a-z_.][\w.]{0,12}+)(?:(?<=_)\{[0-9]{1,4}\})?\*?"
_NAME = re.compile(rf"{_TERM}(?: ?[#♯] ?{_TERM})*+", re.IGNORECASE)
_DECORATED_NAME = re.compile(r"knot ?[\[(] ?(\d+), ?(\d+) ?[\])]|\{?(\d+)\}?_\{?(\d+)\}?", re.IGNORECASE)
_LARGE_ATLAS_NAME = re.compile(r"knot ?[\[(] ?(\d+), ?(a|n)(?:ona)?lternating, ?(\d+) ?[\])]", re.IGNORECASE)
_KNOT_ATLAS = "Knot Atlas"
_NUMPY_WORDS = re.compile(r"(?:np\.)?u?int[0-9]{1,2}\((-?[0-9]+)\)|(?:np\.)?array|, ?dtype=[\w.]+")
_SCRIPTS = {"_": re.compile("[₀-₉]+"), "^": re.compile("[⁺⁻⁰¹²³⁴-⁹]+")}
_COLUMNS_OF_FOUR = [list("0123"), list("1234"), ["-1", *"012"], ["-1", "-1", *"01"]]  # the last are padded
_READERS = {"pd": read_pd, "dt": read_dt, "gauss": read_gauss, "braid": read_braid, "grid": read_grid}


class MissingKindError(ValueError):
    """Only a label or a `kind` can say what these numbers are."""

    def __init__(self, message: str, kinds: tuple[Kind, ...] = KINDS) -> None:
        super().__init__(message)
        self.kinds = kinds  # those that they could be


class Code(NamedTuple):
    kind: Kind
    value: Any  # nested integers, not yet checked; or a name; or points
    extra: Any = None  # a Gauss code's signs, a braid's strands, a name's table, or whether a curve is closed

    @property
    def is_chiral(self) -> bool:
        """Whether the code tells the knot from its mirror image."""
        if self.kind == "name":
            return self.extra != _KNOT_ATLAS
        return not (self.kind == "dt" or (self.kind == "gauss" and self.extra is None))

    def labelled(self) -> Any:
        """A plain spelling that needs no `kind` to be read back: text, or lists whose shape tells."""
        value = self.value
        if self.kind == "name":
            return value if self.is_chiral else f"Knot[{value.replace('_', ',')}]"
        if self.kind == _evident_kind(value):
            return value
        if self.extra is not None:
            value = [value, self.extra] if self.kind == "gauss" else [self.extra, value]
        return f"{self.kind}: {json.dumps(value)}"


def _evident_kind(value: Any) -> Kind | None:
    """The usual shapes, told at a glance."""
    if not (is_list(value) and len(value) >= 2 and is_list(value[0]) and is_list(value[1])):
        return None
    if len(value) == 2:
        return "grid" if len(value[0]) == len(value[1]) != 4 else None
    return "pd" if len(value[0]) == 4 else None


def _plain_character(character: str) -> str:
    if unicodedata.category(character) == "Cf":
        return ""  # invisible, like a byte-order mark or a zero-width space
    plain = unicodedata.normalize("NFKC", character)
    if len(plain) > 1:
        return character
    if plain == "−" or unicodedata.category(plain) == "Pd":
        return "-"
    return {"“": '"', "”": '"', "‘": "'", "’": "'", "⟨": "[", "⟩": "]"}.get(plain, plain)


def _tidy(text: str) -> str:
    """Undo what PDFs, LaTeX, Mathematica and quoting do to a code. Line ends stay."""
    if not text.isascii():
        for mark, script in _SCRIPTS.items():
            text = script.sub(rf"{mark}\g<0>", text)
        text = text.translate({ord(character): _plain_character(character) for character in set(text)})
    if "\\" in text:
        text = re.sub(r"\\\r?\n|\\(?=[{},#])", "", text)
    opened = text.strip().lstrip("\"'`$ ")
    bare = opened.rstrip("\"'`$.,; \t")
    ending = opened[len(bare) :]
    if ".." in ending:
        raise ValueError("the code ends in an ellipsis: is it cut off?")
    is_prime = ending.startswith("'") and bare[-1:].isdigit() and text.count("'") == 1
    return f"{bare}'" if is_prime else bare  # s1' may mean an inverse, so it must not pass for s1


def split_name(text: str) -> tuple[str | None, str]:
    """A line's name and code, as in "first = PD[...]". Neither "DT = [...]" nor "X = [...]" has a name."""
    if not (named := _NAMED_CODE.match(text)):
        return None, text
    code = text[named.end() :]
    is_label = named[2] == "=" and (_LABEL.fullmatch(named[1]) or named[1] in ("x", "o", "X", "O"))
    return (None, text) if is_label and not code[0].isalpha() else (named[1], code)


def read_code(code: Any, kind: Kind | None = None) -> Code:
    """Split text, or nested lists, into a kind and its numbers. `kind` spares the code a label."""
    if kind is not None and kind not in KINDS:
        raise ValueError(f"kind must be one of {', '.join(KINDS)}, not {kind!r}")
    if kind == "curve" or (kind is None and looks_like_points(code)):
        return Code("curve", code)
    if not isinstance(code, str):
        return Code(kind, *split_signs(code)) if kind == "gauss" else Code(kind or _kind_by_shape(code), code)
    if len(code) > MAX_CHARACTERS:
        raise ValueError(f"the code is too long: the limit is {MAX_CHARACTERS:,} characters")
    lines = _tidy(code)
    if "\n" in lines and kind in (None, "pd", "grid"):
        rows = list(filter(str.strip, lines.splitlines()))
        if all(map(_SIGNED_CROSSING.fullmatch, rows)):
            kind, lines = kind or "pd", f"[{']['.join(rows)}]"
        elif re.fullmatch(r"[0-9\s,;]+", lines):
            lines = f"[{']['.join(rows)}]"
    text = " ".join(lines.split())
    if not text:
        raise ValueError("the code is empty; the unknot's PD code is []")
    if len(text) < 100 and _POINT.fullmatch(text):
        raise ValueError("these look like a point's coordinates, but a curve is a file or an array of points")
    if "int" in text or "array" in text:
        text = _NUMPY_WORDS.sub(r"\1", text)
    for _ in range(2):  # as in "PD: PD[X[...]]"
        if label := _LABEL.match(text):
            kind, text = _agreed(kind, label), text[label.end() :]
            if not text:
                raise ValueError(f"the code is missing after {label[0].strip()!r}")
    if kind is None and (opening := _OPENING.match(text)):
        kind = _agreed(kind, opening)
    if kind in (None, "name") and (parts := _DECORATED_NAME.fullmatch(text[:40])):
        return Code("name", "_".join(filter(None, parts.groups())), _KNOT_ATLAS if parts[1] else None)
    if kind in (None, "name") and (parts := _LARGE_ATLAS_NAME.fullmatch(text[:40])):
        return Code("name", f"K{''.join(parts.groups())}")
    if kind == "name" or (kind is None and _NAME.fullmatch(text)):
        return Code("name", text)
    if kind is not None:
        return Code(kind, *_READERS[kind](text))
    nested = unwrapped(read_nested(text))
    return Code(_kind_by_shape(nested), nested)


def _agreed(kind: Kind | None, label: re.Match[str]) -> Kind:
    found = next(known for known in KINDS if known == label.lastgroup)
    if kind not in (None, found):
        raise ValueError(f"expected a {kind} code, but this one is labelled as {found}")
    return found


def _kind_by_shape(code: Any) -> Kind:
    if evident := _evident_kind(code):
        return evident
    if not is_list(code) or not len(code):
        return "pd"
    if not any(map(is_list, code)):
        shown = reprlib.repr(code[:7].tolist() if isinstance(code, np.ndarray) else list(code[:7]))
        raise MissingKindError(
            f"{shown} is ambiguous: a flat list could be a DT code, a braid word or a Gauss code. "
            f'Say which, as in "DT: {shown}", "braid: {shown}" or "Gauss: {shown}"',
            ("dt", "braid", "gauss"),
        )
    if not all(map(is_list, code)):
        return "pd"
    if len(code) == 1:  # SnapPy's DT code has a list for each component; a lone crossing repeats its labels
        return "dt" if len(set(map(str, code[0]))) == len(code[0]) > 0 and _are_even(code[0]) else "pd"
    if len(code) > 2:
        return "grid" if set(map(len, code)) == {2} else "pd"
    return _kind_of_two_fours(*(list(map(str, row)) for row in code)) if 4 in map(len, code) else "grid"


def _are_even(values: Any) -> bool:
    return all(isinstance(value, int | np.integer) and value % 2 == 0 for value in values)


def _kind_of_two_fours(first: list[str], second: list[str]) -> Kind:
    """Two crossings that share all four edges are planar only if they list them in opposite orders."""
    if not sorted(first) == sorted(second) in _COLUMNS_OF_FOUR:
        return "pd"
    if "-1" in first:
        return "grid"
    a, b, c, d = first
    if second in ([b, a, d, c], [d, c, b, a]):
        shown = f"[[{','.join(first)}],[{','.join(second)}]]"
        raise MissingKindError(
            f"{shown} is a link of 2 components, not a knot: the Hopf link as a PD code, but the unlink as a "
            f'grid. With the links option, say which, as in "PD: {shown}" or "grid: {shown}"',
            ("pd", "grid"),
        )
    return "pd" if second in ([a, d, c, b], [c, b, a, d]) else "grid"
