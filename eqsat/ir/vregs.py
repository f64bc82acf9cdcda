"""What all TPUs have in common, for the rules, their schedule and the targets."""

WORD = 32  # bits
LANES = 128
