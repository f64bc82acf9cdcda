"""Checks rules, e-graphs and results against the interpreter."""
