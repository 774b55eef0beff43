"""Knot invariants of grids, on arrays."""
