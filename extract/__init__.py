"""Targets, costs, and the greedy and ILP extractors."""
