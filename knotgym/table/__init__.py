"""The shipped knots, from KnotInfo."""
