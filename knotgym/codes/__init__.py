"""Knot codes (PD, DT, Gauss, braid, text) to arrays and back."""
