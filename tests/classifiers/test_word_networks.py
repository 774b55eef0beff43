import numpy as np
import pytest
import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from classifiers.words.first_layer import first_layer_in_torch, first_layer_on_cpu
from classifiers.words.inputs import Layout
from classifiers.words.model import Architecture, WordClassifier
from knotgym.words import combinatorics, pattern

WORDS = ["abaabca", "abcdefg", "aaaaaaa", "ab", "", "zyzzyxz", "abcab"]
PAPER = {"longest_subword": None, "aligned": False, "normalised": False}


def dense_image(word, layout, side):
    """[ν, λ, μ], built from the public tensor alone."""
    tensor = combinatorics(word)
    rows = [subword for subword in tensor.subwords if len(subword) <= layout.longest_subword]
    if layout.aligned:
        rows = [""] + [
            word[start : start + length] if start + length <= len(word) else None
            for length in range(1, layout.longest_subword + 1)
            for start in range(layout.max_length - length + 1)
        ]
    image = np.zeros((side, side, side), np.float32)
    for i, lam in enumerate(rows):
        for j, mu in enumerate(rows):
            product = {} if None in (lam, mu) else tensor.product(lam, mu)
            for nu, count in product.items():
                image[rows.index(nu), i, j] = count / (sum(product.values()) if layout.normalised else 1)
    return torch.from_numpy(image)


def assert_same_values_and_gradients(found, expected, parameters):
    torch.testing.assert_close(found, expected, atol=1e-4, rtol=1e-4)
    direction = torch.randn(expected.shape)
    gradients = [torch.autograd.grad(result, parameters, direction) for result in (found, expected)]
    torch.testing.assert_close(*gradients, atol=2e-3, rtol=1e-3)


def new_model(network, max_length=7, padded_side=None, **layout):
    torch.manual_seed(0)
    layout = {"longest_subword": 3, "aligned": True, "normalised": True} | layout
    return WordClassifier(
        Architecture(network, ["no", "yes"], "abc", max_length, padded_side=padded_side, **layout)
    )


@pytest.mark.parametrize("first_layer", [first_layer_on_cpu, first_layer_in_torch])
@pytest.mark.parametrize(
    "layout", [Layout(7, 7, False, False), Layout(7, 3, True, True), Layout(7, 1, True, True)]
)
@pytest.mark.parametrize("side", [16, 30])
def test_the_sparse_first_layer_equals_the_dense_one(first_layer, layout, side):
    torch.manual_seed(0)
    layer = torch.nn.Conv2d(30, 32, 3)
    images = [layout.image(layout.subwords(np.array(pattern(word), np.int16)), side) for word in WORDS]
    dense = torch.stack([dense_image(word, layout, 30) for word in WORDS])[:, :, :side, :side]
    expected = functional.max_pool2d(layer(dense).relu(), 2)
    found = first_layer(images, side, layer.weight, layer.bias)
    assert_same_values_and_gradients(found, expected, [layer.weight, layer.bias])


@pytest.mark.parametrize("side", [29, 61])
def test_the_whole_network_equals_the_papers_on_dense_tensors(side, monkeypatch):
    monkeypatch.setattr("classifiers.words.combinatorial._CELLS_AT_ONCE", 5000)  # several groups
    model = new_model("combinatorial", padded_side=side, **PAPER)
    convolutions = [layer for layer in model.modules() if isinstance(layer, torch.nn.Conv2d)]
    for layer in convolutions:
        torch.nn.init.normal_(layer.bias, std=0.1)  # so that the padding does not stay zero
    maps = torch.from_numpy(np.array([combinatorics(word).to_dense(side) for word in WORDS], np.float32))
    maps = maps.permute(0, 3, 1, 2)
    for layer in convolutions:
        maps = functional.max_pool2d(layer(maps).relu(), 2)
    expected = model.output(model.hidden(maps.flatten(1)))[:, 0]
    assert_same_values_and_gradients(model(model.encode(WORDS))[:, 1], expected, list(model.parameters()))


def test_no_tensor_of_the_papers_preset_is_huge_on_the_gpus_path(monkeypatch):
    class Sizes(TorchFunctionMode):
        largest = 0

        def __torch_function__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            self.largest = max(self.largest, getattr(result, "nbytes", 0))
            return result

    monkeypatch.setattr("classifiers.words.combinatorial.first_layer_on_cpu", first_layer_in_torch)
    model = new_model("combinatorial", max_length=20, padded_side=211, **PAPER)
    letters = "abcdefghijklmnopqrs"
    with Sizes() as sizes:
        model.predict([letters + letter for letter in letters[:6]])
    assert 10**8 < sizes.largest < 2.4e8


def test_the_papers_layer_sizes():
    model = new_model("combinatorial", max_length=20, padded_side=211, **PAPER)
    shapes = [tuple(values.shape) for name, values in model.named_parameters() if name.endswith("weight")]
    assert shapes == [(32, 211, 3, 3), (16, 32, 3, 3), (8, 16, 3, 3), (512, 24 * 24 * 8), (1, 512)]


@pytest.mark.parametrize(
    ("network", "invariant"),
    [("combinatorial", True), ("equality", True), ("character", False), ("combined", False)],
)
def test_which_models_ignore_the_names_of_letters(network, invariant):
    model = new_model(network)
    plain, renamed, unknown, other = model.predict(["abcab", "bcabc", "x😀ax😀", "abcba"])
    assert np.allclose(plain, renamed, atol=1e-6) == np.allclose(plain, unknown, atol=1e-6) == invariant
    assert not np.allclose(plain, other, atol=1e-6)


def test_a_first_layer_over_single_letters_starts_silent_until_two_matches_meet():
    layer = new_model("combinatorial", longest_subword=1).features["tensor"].first
    image = torch.zeros(layer.in_channels, 9, 9)
    image[0] = 1
    image[0, 4, 4], image[3, 4, 4] = 0, 1
    assert layer(image).max() <= 1e-6
    image[0, 5, 3], image[5, 5, 3] = 0, 1
    assert layer(image).max() > 0.1


def test_gradients_do_not_depend_on_the_threads(monkeypatch):
    model, gradients = new_model("combinatorial"), []
    for threads in (1, 3):
        monkeypatch.setattr(torch, "get_num_threads", lambda threads=threads: threads)
        gradients += torch.autograd.grad(
            model(model.encode(WORDS)).sum(), model.features["tensor"].first.weight
        )
    assert torch.equal(*gradients)


def test_tokens_in_a_torch_tensor_are_compared_by_value():
    assert combinatorics(torch.tensor([5, 6, 5])) == combinatorics("aba")


def test_what_predict_takes():
    model = new_model("combined")
    assert model.predict([]).shape == (0, 2)
    assert np.array_equal(model.predict(["cafe\u0301"]), model.predict(["caf\xe9"]))
    with pytest.raises(ValueError, match="list of strings"):
        model.predict("abc")
    with pytest.raises(ValueError, match="'abcdefgh' has 8 letters, over the model's limit of 7"):
        model.predict(["abcdefgh"])
    with pytest.raises(ValueError, match="lower --longest-subword"):
        new_model("combinatorial", max_length=33, **PAPER)
