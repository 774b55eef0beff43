"""Run folders, settings, weights and resuming, for classifiers and agents. The only torch in knotgym."""
