"""A knot as the sequence of its passes through crossings, where crossings are removed and sums come apart."""
