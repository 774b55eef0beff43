"""A policy on the raw token observation, with no engineered features; see docs/training-agents.md."""
