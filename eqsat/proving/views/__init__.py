"""Index maps. Each of their Python functions has a contract: proofs assume it, and `exhaustion` checks it."""
