"""Word classifiers: the combinatorial CNN, and the models that it is compared with."""

import lazy_loader

# On first use, so that the commands can say that torch is missing.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submod_attrs={"model": ["WordClassifier", "load"]}
)
