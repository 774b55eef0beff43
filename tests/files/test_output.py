import pytest

from knotgym.files.formats import check_format, format_header
from knotgym.files.output import atomic_write


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "file"
    path.write_text("precious")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["precious"]


def test_a_write_goes_through_a_link(tmp_path):
    target, link = tmp_path / "target", tmp_path / "link"
    target.write_text("old")
    link.symlink_to(target)
    with atomic_write(link) as file:
        file.write(b"new")
    assert link.is_symlink() and target.read_text() == "new"


@pytest.mark.parametrize("version", ["1" * 10_000, 10**1000], ids=["text", "number"])
def test_a_bad_version_is_named_briefly(version):
    with pytest.raises(ValueError, match=r"version|newer") as refusal:
        check_format(format_header("weights", version), "weights", 1, "this")
    assert len(str(refusal.value)) < 200
