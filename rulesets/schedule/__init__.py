"""What is worth trying. Every rule is true without these conditions, but the e-graph would run away."""

from eqsat.rulesets.schedule import arithmetic, products, tensors, tpu, vectors, views
from eqsat.rulesets.schedule.turns import schedule

__all__ = ["arithmetic", "products", "schedule", "tensors", "tpu", "vectors", "views"]
