"""Stateless games of knots and words, and the Gymnasium shells over them."""
