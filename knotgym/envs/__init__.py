"""Gymnasium shells around the knot and word games."""
