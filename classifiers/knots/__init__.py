"""Classifiers of rectangular diagrams: the models, their stream, and the paper's experiments."""
