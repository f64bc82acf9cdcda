"""Loads, stores and views of buffers, on memory as a function from addresses to elements."""
