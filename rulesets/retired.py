"""Released names of rules and families that are gone, under the rule or family that does their work."""

# By successor, the names that it stands for, with spaces between.
RETIRED: dict[str, str] = {
    "only_one_value": "remainder_by_one",
}
