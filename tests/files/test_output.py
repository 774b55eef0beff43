import errno
import os
import resource
from contextlib import contextmanager

import pytest

import knotgym
from knotgym import draw
from knotgym.files.formats import check_format, format_header
from knotgym.files.output import GrowingFile, atomic_write


def test_a_failed_write_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "file"
    path.write_text("precious")
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["precious"]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.svg", draw.save),
        ("a.gif", lambda rows, path: draw.save_gif([rows], path)),
        ("a.npz", lambda _, path: knotgym.save_dataset(path, knotgym.sample(1))),
        ("proofs", lambda _, path: GrowingFile(path, overwrite=False).append(b"new")),
    ],
)
def test_a_file_that_appears_during_a_write_is_not_replaced(tmp_path, monkeypatch, name, write):
    rows = knotgym.parse("3_1").to_array()
    monkeypatch.setattr(os, "fsync", lambda _: (tmp_path / name).write_text("precious"))
    with pytest.raises(FileExistsError, match="overwrite"):
        write(rows, tmp_path / name)
    assert [entry.read_text() for entry in tmp_path.iterdir()] == ["precious"]


def test_a_private_file_stays_private_while_and_after_it_is_replaced(tmp_path):
    path = tmp_path / ("long" * 63)
    path.touch(0o600)
    with atomic_write(path) as file:
        assert os.fstat(file.fileno()).st_mode & 0o777 == 0o600
    assert path.stat().st_mode & 0o777 == 0o600


@contextmanager
def room_for(length):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (length, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("earlier", [[], [b"one\n"], [b"one\n", b"two\n"]])
def test_a_full_disk_names_the_users_file_and_leaves_no_half_record(tmp_path, earlier):
    file = GrowingFile(tmp_path / "proofs", overwrite=False)
    for record in earlier:
        file.append(record)
    with pytest.raises(OSError) as refusal, room_for(10):
        file.append(b"far too long a record\n")
    assert (refusal.value.errno, refusal.value.filename) == (errno.EFBIG, str(tmp_path / "proofs"))
    assert b"".join(entry.read_bytes() for entry in tmp_path.iterdir()) == b"".join(earlier)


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
