"""The functions and classes at the top level of `eqsat`."""
