"""Agents for Unknotting-v0 and SliceGenus-v0 that wander by free moves until a surgery is good enough."""
