import pytest

from classifiers.labels import Spellings


@pytest.mark.parametrize("cell", ["#N/A", "#DIV/0!", "#NAME?"])
def test_a_spreadsheets_error_is_no_class(cell):
    spellings = Spellings("knots.csv")
    assert spellings.check("#1", 2) == "#1"
    with pytest.raises(ValueError, match=r"line 3: .* is a spreadsheet's error"):
        spellings.check(cell, 3)
