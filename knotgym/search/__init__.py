"""Searches on arrays. What they find counts only once `knotgym.proofs` can replay it."""
