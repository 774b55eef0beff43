"""The names of a knot model's outputs, which its weights file keeps in `config["classes"]`."""

from knotgym.learning.weights import Config
from knotgym.table.small_knots import KNOT_NAMES, PAPER_CLASSES

PAPER_NAMES = KNOT_NAMES[:PAPER_CLASSES]

# What the two training commands stored in version 1. They trained on the paper's knots alone.
_SHARED = {
    *("steps", "minutes", "batch_size", "learning_rate", "validate_every", "seed", "device", "precision"),
    *(
        "compile",
        "sizes",
        "moves",
        "external",
        "symmetry",
        "curriculum",
        "decay",
        "validation_count",
        "width",
    ),
}
_VERSION_1_SETTINGS = (_SHARED | {"dual"}, _SHARED | {"trees", "layers"})


def numbered(count: int = PAPER_CLASSES) -> tuple[str, ...]:
    """Names that claim nothing, for labels that a job of the user's own did not name."""
    return tuple(f"class {label}" for label in range(count))


def _are_names(classes: object) -> bool:
    return isinstance(classes, list | tuple) and all(isinstance(name, str) for name in classes)


def classes_of(config: Config) -> tuple[str, ...]:
    classes = config.get("classes", numbered())
    if not _are_names(classes) or len(set(classes)) < max(2, len(classes)):
        raise ValueError("classes must be two or more different names")
    return tuple(classes)


def add_classes(config: Config) -> Config:
    """Name the outputs of a version 1 model, which always had 36, as far as its config tells."""
    if set(config) in _VERSION_1_SETTINGS:
        return config | {"classes": list(PAPER_NAMES)}
    listed = dict(config).get("classes", ())
    named = listed if _are_names(listed) else ()
    return config | {"classes": [*named, *numbered()[len(named) :]][:PAPER_CLASSES]}
