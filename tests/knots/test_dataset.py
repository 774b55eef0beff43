import json
from pathlib import Path

import numpy as np
import pytest

from knotgym import sample
from knotgym.knots.dataset import Dataset, load_dataset, save_dataset

FIXTURE = Path(__file__).parent.parent / "fixtures" / "dataset-v1.npz"


def test_version_1_opens():
    dataset = load_dataset(FIXTURE)
    assert [dataset.names[label] for label in dataset.labels] == ["3_1", "3_1", "3_1", "4_1"]
    assert dataset.grids[0, 0].tolist() == [6, 9, 1, 2, 3, 7, 8, 4, 5, 0]
    assert dataset.settings == {"seed": 0}


def test_saving_replaces_nothing_unasked(tmp_path):
    path = tmp_path / "data.npz"
    path.write_text("precious")
    with pytest.raises(FileExistsError):
        save_dataset(path, load_dataset(FIXTURE))
    assert path.read_text() == "precious"
    save_dataset(path, load_dataset(FIXTURE), overwrite=True)
    assert np.array_equal(np.load(path)["grids"], load_dataset(FIXTURE).grids)


def test_whatever_is_saved_can_be_loaded(tmp_path):
    grids, labels = sample(3, seed=0)
    save_dataset(tmp_path / "pair.npz", (grids, labels))
    assert np.array_equal(load_dataset(tmp_path / "pair.npz").labels, labels)
    save_dataset(tmp_path / "objects.npz", Dataset(grids, labels, np.arange(36).astype(object)))
    assert load_dataset(tmp_path / "objects.npz").names[1] == "1"
    with pytest.raises(ValueError, match="numpy arrays"):
        save_dataset(tmp_path / "lists.npz", Dataset(grids.tolist(), labels))


def test_a_cut_or_altered_file_is_refused_or_unharmed(tmp_path):
    whole, path = FIXTURE.read_bytes(), tmp_path / "data.npz"
    for place in [*range(0, len(whole), 197), *range(len(whole) - 250, len(whole), 3)]:
        path.write_bytes(whole[:place])
        with pytest.raises(ValueError, match=r"data\.npz is"):
            load_dataset(path)
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 255]) + whole[place + 1 :])
        try:
            assert np.array_equal(load_dataset(path).grids, load_dataset(FIXTURE).grids)
        except ValueError as error:
            assert "data.npz" in str(error)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"header": json.dumps({"format": "knotgym-dataset", "version": 2})}, "newer"),
        ({"header": "{}"}, "not a knotgym dataset"),
        ({"names": np.array([print], object)}, "allow_pickle=False"),
        ({"labels": np.array([0, 0, 0, 999])}, "labels must be from"),
        ({"grids": np.zeros((4, 2, 10), np.int16)}, "diagram 0"),
    ],
)
def test_a_foreign_or_newer_file_is_refused(tmp_path, change, cause):
    np.savez(tmp_path / "data.npz", **{**np.load(FIXTURE), **change})
    with pytest.raises(ValueError, match=cause):
        load_dataset(tmp_path / "data.npz")
