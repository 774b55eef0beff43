import json

import pytest

from knotgym.files.code_files import read_codes
from knotgym.files.spreadsheet import MAX_LINE, read_columns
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
    "form", ["{} {} {} {}\n", "{}\t{}\t{}\t{}\r\n", "X[{},{},{},{}],\n", "({}, {}, {}, {})\n"]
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
        ("", "1" * (MAX_LINE + 9), PD, "too long"),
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
        ("PK\3\4\24\0\0\0", None, "not a text file"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(saved, text, column, cause):
    with pytest.raises(ValueError, match=cause):
        outcomes(saved(text), column=column)


def test_a_cell_may_be_longer_than_the_csv_module_allows(saved):
    (entry,) = read_codes(saved("braid,name\n" + "1 " * 70_001 + ",long\n"))
    assert len(entry.read().value) == 70_001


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
