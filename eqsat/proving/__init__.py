"""Proves rules with Z3, from their own sides and guards."""
