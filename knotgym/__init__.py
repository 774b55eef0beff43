"""Gymnasium environments for machine learning on knots and words.

The public names are listed in `__init__.pyi` and imported on first use.
"""

import lazy_loader

from knotgym.envs.registry import register_environments

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

register_environments()
