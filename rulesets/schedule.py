"""What is worth trying. Every rule is true without these conditions, but the e-graph would run away."""

from eqsat.egraph.scheduling import Schedule

schedule = Schedule(first=[], last=[])
