"""Jitted mathematics on arrays: moves, scrambling, the search and invariants."""
