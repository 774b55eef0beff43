"""What users hold: diagrams, the knot table, samples, simplifications and certificates."""
