"""Polygons in space, to PD codes.

Coordinates are scaled to at most 1, where rounding moves a point by under 2^-48. No decision is taken unless
it would survive a move of `MARGIN`, which is far more, so the knot type is exactly that of the given numbers.
"""
