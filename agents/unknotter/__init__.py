"""The shipped `unknotter`: a graph network on engineered features; see docs/agents.md."""
