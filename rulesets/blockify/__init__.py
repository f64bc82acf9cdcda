"""The rules that blockify a Triton kernel.

They are no part of the default rules, which are found only in the files beside this folder: their terms hold whole
loops and effects, and exist only while a kernel is blockified.
"""
