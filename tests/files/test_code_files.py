import csv
import json

import pytest

from knotgym.codes.text import MAX_CHARACTERS
from knotgym.files.code_files import read_codes
from knotgym.files.spreadsheet import read_columns
from knotgym.knots.parse import parse

PD = "[[1,5,2,4],[3,1,4,6],[5,3,6,2]]"
DT = "DT: 4 6 8 2"
TABLE = f'name,pd_code\nfirst,"{PD}"\nsecond,"[[1,1,2,2]]"\n'


@pytest.fixture
def saved(tmp_path):
    def save(text, encoding="utf-8"):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        return tmp_path / "file"

    return save


def outcome(entry):
    try:
        return parse(entry.read().labelled())
    except ValueError as error:
        return str(error)


def outcomes(path, **options):
    return {entry.line: outcome(entry) for entry in read_codes(path, **options)}


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace("\n", "\r").rstrip(),
        TABLE.replace('"', ""),
        TABLE.replace("\n", ",,\n,,,\n"),
        "My knots, 2024\n\n" + TABLE,
        TABLE.replace("second", "Name,PD code\n# a comment\nsecond"),
        f"sep=;\n Name ; PD Notation \nfirst ; {PD}\nsecond;[[1;1;2;2]]\n",
        f"DT\tPD\tid\n4 6 2\t{PD}\tfirst\n2\t[[1,1,2,2]]\tsecond\n",
        f"```csv\n{TABLE}```\n",
        f"DT codes\nDT\tname\tpd\n\tfirst\t{PD}\n\tsecond\t[[1.0, 1.0, 2.0, 2.0]]\n",
        json.dumps(
            [{"name": "first", "pd": json.loads(PD)}, {"name": "second", "pd": [[1, 1, 2, 2]]}], indent=1
        ),
        f"\tname\tpd\n0\tfirst\t{PD}\n1\tsecond\t[[1,1,2,2]]\n",
        f"first\t{PD}\nsecond,[[1,1,2,2]]\n",
        "first = PD[\nX[1,5,2,4],\nX[3,1,4,6], X[5,3,6,2]]\nsecond=[[1,1,2,2]]\n",
        f'[\n{{"name": "first", "pd": {PD}}},\n{{"name": "second", "pd": [[1,1,2,2]]}}\n]\n',
        f'[{{"name": "first", "pd": {PD}}},\n {{"name": "second", "pd": [[1,1,2,2]]}}]',
        f'{{"name": "first", "pd": {PD}}}\n\n{{"Code": "X[1,1,2,2]", "Name": "second"}}',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_table_reads_the_same_however_it_is_saved(saved, text, encoding):
    entries = list(read_codes(saved(text, encoding)))
    assert [entry.name for entry in entries] == ["first", "second"]
    assert [outcome(entry) for entry in entries] == [parse(PD), parse("[[1,1,2,2]]")]


def test_lines_may_be_names_comments_or_wrapped_codes(saved):
    text = f"PD[\nX[1,5,2,4],\n X[3,1,4,6],X[5,3,6,2]]\n# note\ntrefoil\n\nX = 2 1\nO = 1 2\n{DT}\n"
    assert outcomes(saved(text)) == {1: parse(PD), 5: parse("3_1"), 7: parse("x=2 1 o=1 2"), 9: parse(DT)}


@pytest.mark.parametrize(
    "form",
    ["{} {} {} {}\n", "{}\t{}\t{}\t{}\r\n", "X[{},{},{},{}],\n", "({}, {}, {}, {})\n", "{} {} {} {} +1\n"],
)
def test_a_pd_code_may_have_a_crossing_on_each_line(saved, form):
    code = "".join(form.format(*crossing) for crossing in json.loads(PD))
    assert outcomes(saved(f"{code}\n{code}{DT}")) == {1: parse(PD), 5: parse(PD), 8: parse(DT)}
    assert outcomes(saved("4 6 8 2\n4 6 8 2\n"), kind="dt") == {1: parse(DT), 2: parse(DT)}


@pytest.mark.parametrize("indent", [None, 2])
def test_a_json_array_may_hold_bare_codes(saved, indent):
    codes = [json.loads(PD), [[1, 1, 2, 2]], [[1, 0], [0, 1]]]
    entries = read_codes(saved(json.dumps(codes, indent=indent)))
    assert list(map(outcome, entries)) == list(map(parse, codes))


def test_a_json_array_may_hold_a_code_on_each_line(saved):
    assert list(map(outcome, read_codes(saved(f"[\n{PD},\n{PD}\n]\n")))) == [parse(PD)] * 2


def test_a_null_code_gives_way_to_the_next(saved):
    assert outcomes(saved('{"pd": null, "dt": [4, 6, 8, 2]}')) == {1: parse(DT)}


def test_a_column_or_an_option_gives_the_kind(saved):
    assert outcomes(saved("DT code\n4,6,8,2\n")) == {2: parse(DT)}
    assert outcomes(saved("4 6 8 2\n"), kind="dt") == {1: parse(DT)}
    assert outcomes(saved(f'pd,my dt\n"{PD}",4 6 8 2\n'), column="My DT") == {2: parse(DT)}
    assert outcomes(saved('x,o\n2 1,"[1,2]"\n')) == {2: parse("x=2 1 o=1 2")}


@pytest.mark.parametrize(
    ("header", "bad", "good", "cause"),
    [
        ("", "[[1,5,2,4],", PD, "cut off"),
        ("", "braid: [1, 1", "trefoil", "cut off"),
        ("", '{"pd": [[1,', f'{{"pd": {PD}}}', "not valid JSON"),
        ("", '{"pd": ' + "[" * 100_000, PD, "nested too deeply"),
        ("", '{"jones": 1}', PD, "no column of codes"),
        ("", "1" * (MAX_CHARACTERS + 9), PD, "too long"),
        ("name,braid", "a,1,1,1", "b,1 1 1", "4 cells"),
        ("name,braid", "a,", "b,1 1 1", "empty"),
        ("name,braid", 'a,"1"1', "b,1 1 1", "quotation marks"),
    ],
    ids=range(9),
)
def test_a_bad_row_costs_no_other_row(saved, header, bad, good, cause):
    found = outcomes(saved(f"{header}\n{good}\n{bad}\n{good}\n"))
    assert list(found) == [2, 3, 4]
    assert cause in found[3]
    assert found[2].alexander() == found[4].alexander() == (1, -1, 1)


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        (f'knot,crossing list\n4_1,"{PD}"\n', None, "no column of codes among 'knot', 'crossing_list'"),
        (TABLE, "dt", "no column called 'dt'"),
        ("pd,pd_code\n[],[]\n", None, "more than one column"),
        ("pd|" + "|".join(f"invariant_{n}" for n in range(500)) + "\n[]\n", "dt", "no column called 'dt'"),
        ("", None, "holds no code"),
        ("# none yet\nname,pd\n,\n", None, "holds no code"),
        ("PK\3\4\24\0\0\0", None, "not a text file"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(saved, text, column, cause):
    with pytest.raises(ValueError, match=cause):
        outcomes(saved(text), column=column)


def test_a_cell_may_be_longer_than_the_csv_module_allows(saved):
    (entry,) = read_codes(saved("braid,name\n" + "1 " * 70_001 + ",long\n"))
    assert len(entry.read().value) == 70_001
    assert csv.field_size_limit() < 140_000  # other code in the process keeps its own limit


def test_bytes_that_are_not_unicode_are_an_error(saved):
    with pytest.raises(ValueError, match=r"not Unicode text, at 'M\\xf6bius.*save it as UTF-8"):
        outcomes(saved("name,dt\nMöbius,4 6 2\n", "cp1252"))


def test_a_label_before_an_equals_sign_is_no_name(saved):
    text = f"DT code = [4, 6, 8, 2]\nX = [2, 1]\nO = [1, 2]\nX = PD{PD}\npd2 = {PD}\n"
    entries = list(read_codes(saved(text)))
    assert [entry.name for entry in entries] == [None, None, "X", "pd2"]
    assert list(map(outcome, entries)) == [parse(DT), parse("x=2 1 o=1 2"), parse(PD), parse(PD)]


def test_the_columns_of_knotinfo_and_the_legendrian_atlas_are_read(saved):
    found = outcomes(saved("name|braid_notation\nName|Braid Notation\n0_1|\n3_1|[[1,1,1],[1,2,1,2]]\n4_1|\n"))
    assert (found[3], found[4]) == (parse("0_1"), parse("s1^3"))
    assert "empty" in found[5]
    atlas = 'name,X-Permutation,O-Permutation\na,"(2, 3, 4, 0, 1)","(0, 1, 2, 3, 4)"\n'
    assert outcomes(saved(atlas)) == {2: parse("3_1")}


def test_negative_signs_and_two_crossings_make_a_pd_code_too(saved):
    assert outcomes(saved("3 0 4 1 -1\n5 2 0 3 -1\n1 4 2 5 -1\n\n1 1 2 4 1\n3 3 4 2 1\n")) == {
        1: parse([[3, 0, 4, 1], [5, 2, 0, 3], [1, 4, 2, 5]]),
        5: parse([[1, 1, 2, 4], [3, 3, 4, 2]]),
    }


def test_named_columns_come_exactly_as_written_with_their_lines(saved):
    path = saved('Title\nB;other;A\n"x\ny";; z \n;;\n1;2;3\n')
    assert list(read_columns(path, ["a", "b"])) == [(3, [" z ", "x\ny"]), (6, ["3", "1"])]
    with pytest.raises(ValueError, match="no header with the columns c"):
        list(read_columns(path, ["c"]))
    with pytest.raises(ValueError, match="line 2: the row has 3 cells"):
        list(read_columns(saved("a,b\n1,2,3\n"), ["a"]))
    with pytest.raises(ValueError, match="save it as UTF-8"):
        list(read_columns(saved("a,b\né,2\n", "cp1252"), ["a"]))


def test_spaced_cells_may_be_quoted(saved):
    path = saved('a, b\nen, "x, y"\n')
    assert list(read_columns(path, ["a", "b"], spaced=True)) == [(2, ["en", "x, y"])]
