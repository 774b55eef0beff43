"""Neural classifiers of knots and words. Everything but this import needs knotgym's learn extra."""

from pathlib import Path
from typing import TYPE_CHECKING

from knotgym.extras import require_learn_extra

if TYPE_CHECKING:
    from classifiers.knots.classifier import KnotClassifier

_SHIPPED = Path(__file__).parent / "data" / "knots.safetensors"


def load(source: str | Path = "knots", device: str = "cpu") -> "KnotClassifier":
    """The shipped knot classifier, "knots", or one from a run folder or a weights file."""
    require_learn_extra()
    from classifiers.knots.classifier import KnotClassifier

    if source != "knots" and not Path(source).exists():
        raise FileNotFoundError(f'{source} is not a run folder, a weights file or the shipped model "knots"')
    return KnotClassifier(_SHIPPED if source == "knots" else Path(source), device)
