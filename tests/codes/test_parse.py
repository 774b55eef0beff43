import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knotgym import Diagram, parse, sample
from knotgym.codes.text import KINDS, read_code

TREFOIL = [[1, 5, 2, 4], [3, 1, 4, 6], [5, 3, 6, 2]]
GRID = "Diagram(x=[2, 3, 4, 0, 1], o=[0, 1, 2, 3, 4])"

# Each plain spelling, with others that must give the very same grid.
SPELLINGS = {
    str(TREFOIL): [
        "[(0, 4, 1, 3), (2, 0, 3, 5), (4, 2, 5, 1)]",
        "PD[X[1,5,2,4], X[3,1,4,6], X[5,3,6,2]]",
        "  pd[x[1, 5, 2, 4],\r\n x[3, 1, 4, 6],\r\n x[5, 3, 6, 2],]\r\n",
        "PD: PD[Xp[1,5,2,4], Xp[3,1,4,6], Xp[5,3,6,2]];",
        "{{1,5,2,4},{3,1,4,6},{5,3,6,2}}",
        "[[1;5;2;4];[3;1;4;6];[5;3;6;2]]",
        "[[10,50,20,40],[30,10,40,60],[50,30,60,20]]",
        "X1524 X3146 X5362",
        "X₁₅₂₄ X₃₁₄₆ X₅₃₆₂",
        "$X_{1524} X_{3,1,4,6} X_{5362}$",
        "X10,50,20,40 X30,10,40,60 X50,30,60,20",
        r"\{\{1,5,2,4\},\{3,1,4,6\},\{5,3,6,2\}\}",
        "(1,5,2,4),(3,1,4,6),(5,3,6,2)",
        "1\t5\t2\t4\n3\t1\t4\t6\n5\t3\t6\t2\n",
        "PD code = 1 5 2 4 3 1 4 6 5 3 6 2",
        f"PD({TREFOIL})",
        f"\ufeff“{TREFOIL}”\u200b",
        "［［１，５，２，４］，［3,1,4,6］,\u00a0[05,3,6,+2]]",
        str(np.array(TREFOIL)),
        repr(np.array(TREFOIL, np.int32)),
        str([list(crossing) for crossing in np.array(TREFOIL)]),
    ],
    "DT: [4, 8, -12, 2, -14, -16, -6, -10]": [
        "DT[4, 8, −12, 2, −14, −16, −6, −10]",
        "dt 4 8 –12 2 – 14 -16 -6 -10.",
        "DTCode[4, 8, -12, 2, -14, -16, -6, -10]",
        "Dowker-Thistlethwaite notation: [(4,8,-12,2,-14,-16,-6,-10)]",
        "[(4, 8, -12, 2, -14, -16, -6, -10)]",
        "DT: bdFaGHCE",
        "DT[hahbdFaGHCE]",
    ],
    "Gauss: 1, -2, 3, -1, 2, -3": ["GaussCode[7, -8, 9, -7, 8, -9]", "O1 U2 O3 U1 O2 U3"],
    "O1+U2+O3+U1+O2+U3+": ["gauss: [[[1,-2,3,-1,2,-3]],[1,1,1]]", "+<1 ->2 +<3 ->1 +<2 ->3"],
    "braid: [1, 1, 1, -2, 1, -2]": [
        "Braid word: 1 1 1 -2 1 -2",
        "BR[3, {1, 1, 1, -2, 1, -2}]",
        "braid: [[1, 1, 1, -2, 1, -2], [1, 1, 1, -2, 1, -2, 3]]",
        "σ₁³σ₂⁻¹σ₁σ₂⁻¹",
        r"$\sigma_1^3 \sigma_2^{-1} \sigma_{1} \sigma_2^{-1}$",
        "s1^3*s2^-1*s1*s2^(-1)",
    ],
    GRID: [
        "[[2,3,4,0,1],[0,1,2,3,4]]",
        "X = [3,4,5,1,2]; O = [1,2,3,4,5]",
        "O: 1 2 3 4 5\nX: 3 4 5 1 2",
        '{"x": [2, 3, 4, 0, 1], "o": [0, 1, 2, 3, 4]}',
        "grid: [[1,1],[1,3],[2,2],[2,4],[3,3],[3,5],[4,1],[4,4],[5,2],[5,5]]",
    ],
    "8_19": [" 8_19\n", "8₁₉", "$8_{19}$", "Knot[8, 19]", '"8_19"', "'8_19'"],
    "0_1": ["Unknot"],
    "[]": ["PD[]", "PD[Loop[1]]", "DT: []", "Gauss: []", "braid: []"],
}


@pytest.mark.parametrize(
    ("plain", "other"), [(key, text) for key, texts in SPELLINGS.items() for text in texts]
)
def test_spellings_of_one_code_give_one_grid(plain, other):
    assert parse(other) == parse(plain)


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("PD[X[4,2,5,1], X[8,6,1,5], X[6,3,7,4], X[2,7,3,8]]", "4_1"),
        ("[[3,1,5,6],[2,3,6,4],[1,2,4,5]]", "3_1"),
        ("[[2,4,1,5],[3,1,4,6],[5,3,6,2]]", "3_1"),
        ("[[1,5,2,4],[3,1,4,8],[5,3,6,2],[6,8,7,7]]", "3_1"),
        ("[[1,1,2,2]]", "0_1"),
        ("[[1,1,2,4],[3,3,4,2]]", "0_1"),
        ("[[0,1,2,3],[1,2,3,0]]", "0_1"),
        ("[]", "0_1"),
        ("DT: [4, 8, 10, 2, 6]", "5_2"),
        ("DT: [4, 8, -12, 2, -14, -16, -6, -10]", "8_19"),
        ("dt: 6 8 10 2 4", "5_1"),
        ("Braid: 1 1 1 1 1 1 1", "7_1"),
        ("X = [3,8,9,1,6,2,4,5,7]; O = [1,2,6,5,3,4,7,8,9]", "5_2"),
    ],
)
def test_a_code_gives_its_knot(text, name):
    assert parse(text).alexander() == Diagram.from_name(name).alexander()


def test_values_need_no_text():
    grid = parse(GRID)
    assert repr(grid) == GRID
    assert parse(grid) == parse(grid.to_array()) == parse([grid.x, grid.o]) == grid
    assert parse(TREFOIL) == parse(np.array(TREFOIL)) == Diagram.from_pd(TREFOIL) == parse(str(TREFOIL))
    assert (
        parse([4, 6, 2], "dt") == Diagram.from_dt("4 6 2") == Diagram.from_dt(np.array([4, 6, 2], np.uint8))
    )


@pytest.mark.parametrize("size", [(2, 4), (2, 12)])
def test_a_padded_row_of_a_sample_is_read(size):
    for rows in sample(12, size, knots="0_1", seed=0)[0]:
        assert parse(rows) == parse(str(rows)) == Diagram.from_array(rows)


def test_a_flat_array_is_shown_as_plain_numbers():
    with pytest.raises(ValueError, match=r"^\[4, 6, 2\] is ambiguous"):
        parse(np.array([4, 6, 2]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[1,3,2,4],[3,1,4,2]]", "a link of 2 components, not a knot"),
        ("braid: [1, 1]", "a link of 2 components, not a knot"),
        ("DT: [(6,8),(2,4)]", "a link of 2 components, not a knot"),
        ("braid: 2 2 2", "never uses generator 1"),
        ("BR[3, {1, 1, 1}]", "never uses generator 2"),
        ("braid: 1 999999999999", "never uses generator 2"),
        ("s0 s1", "numbered from 1"),
        ("(s1 s2)^4", "found '\\^4'"),
        ("braid: [[1,1,1],[1,-2,1,-2]]", "2 braid words, of different knots"),
        ("braid: [[1],[1],[1]]", "3 braid words"),
        ("[[0,1,2,3],[1,0,3,2]]", "the Hopf link as a PD code, but the unlink as a grid"),
        ("[[1,7,2,6],[3,1,4,8],[5,3,6,2],[7,5,8,4]]", "not planar"),
        ("[[1,5,2,4],[3,1,4,6],[5,3,6,9]]", "labels 2 and 9 occur once, not twice"),
        ("[[1,5,2,4],[3,1,4],[5,3,6,2]]", "crossing 2 has 3 labels, not 4"),
        ("DT: [4, 6, 8, 10, 2]", "not realisable in the plane"),
        ("DT: 4 6 3", "2 is missing"),
        ("DT: 4 6 2 10 12 8", "give the PD code"),
        ("Gauss: 1 2 3 1 2 3", "crossing 1 has 2 over and 0 under"),
        ("Gauss: 0 0", "from 1"),
        ("O1+ U1-", "both \\+ and -"),
        ("O1+ U1+ O2 U2", "crossing 2 .* has no sign"),
        ("X = [1,2,3]; O = [1,3,2]", "X and O share a cell in row 1"),
        ("X = [1,2,2]; O = [2,3,1]", "X is not a permutation"),
        ("X = [1,2]", "both markers"),
        ("[[1,1],[1,2],[2,1],[1,2]]", "row 1 has 3"),
        ("[4, 6, 2]", 'ambiguous.*"DT: \\[4, 6, 2\\]", "braid: '),
        ("8_22", "8 crossings end at 8_21"),
        ("K8_19", "no such knot"),  # SnapPy's name of another knot
        ("3_1 + 4_1", "found '_'"),
        (" ", "empty"),
        ("braid:", "missing"),
        ("braid: 1,,1,1", "missing between two commas"),
        ("braid: 1.5", "found '.'"),
        ("braid: 1-1", "not an integer"),
        ("[[1,5,2,4],[3,1,4,6],[5,3,6,2]", "cut off"),
        ("[1]]", "never opened"),
        ("braid: 1, 1, 1, ...", "cut off"),
        ("s1 s1 s1'", 'found "\'"'),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse(text)


def test_a_label_cannot_contradict_the_kind_asked_for():
    with pytest.raises(ValueError, match="labelled as braid"):
        Diagram.from_dt("braid: 4 6 2")


def test_only_unsigned_codes_lose_the_chirality():
    codes = ["DT: 4 6 2", "Gauss: 1 -1", "O1+ U1+", "s1", "3_1", GRID, TREFOIL]
    assert [read_code(code).is_chiral for code in codes] == [False, False, True, True, True, True, True]


@pytest.mark.parametrize(
    ("piece", "times", "cause"),
    [
        ("1", 9_000_000, "too long"),
        ("1", 100_000, "18 digits"),
        ("[", 1_000_000, "nested"),
        ("[1,1,2,2]", 100_001, "limit"),
        ("s1^999999999 ", 1, "too long"),
        ("O1 ", 200_001, "too long"),
        ("\u0301\u0316", 200_000, "expected integers"),
    ],
)
def test_huge_input_is_refused_briefly(piece, times, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        parse(piece * times)
    assert len(str(refusal.value)) < 200


def check_only_clean_errors(code, kind):
    with contextlib.suppress(ValueError):
        diagram = parse(code, kind)
        assert Diagram(diagram.x, diagram.o) == diagram


kinds = st.sampled_from([None, None, *KINDS])
examples = st.sampled_from([text for texts in SPELLINGS.values() for text in texts])


@settings(max_examples=400)
@given(
    examples, st.integers(0, 40), st.integers(0, 4), st.text("[](){},;-+ 0129xosu_^=:\n") | st.text(), kinds
)
def test_damaged_text_gives_a_knot_or_a_value_error(text, start, length, inserted, kind):
    check_only_clean_errors(text[:start] + inserted + text[start + length :], kind)


leaves = st.integers(-5, 5) | st.integers() | st.floats() | st.none() | st.booleans() | st.text(max_size=2)


@settings(max_examples=200)
@given(st.recursive(leaves, lambda inner: st.lists(inner, max_size=5), max_leaves=12), kinds)
def test_any_json_value_gives_a_knot_or_a_value_error(value, kind):
    check_only_clean_errors(value, kind)
