"""Released names of rules and families that are gone, under the rule or family that does their work."""

RETIRED: dict[str, str] = {}  # by successor, the names that it stands for, with spaces between
