"""The stored inputs, outputs and predicted costs that guard.py compares with.

costs.csv has a row for each kernel and chip. SUITE/KERNEL.mlir has each distinct text once, under a line that names its
uses, such as `// input:v4 output:v4`.
"""

import csv
from typing import NamedTuple

SPLIT = "// -----\n"
VMEM, ALIAS = "#tpu.memory_space<vmem>", "#vmem"


class Key(NamedTuple):
    suite: str
    kernel: str
    chip: str


class Record(NamedTuple):
    written: float  # the input's predicted cost
    optimized: float  # and the output's
    evidence: str  # the release whose output the TPU compiler was given, or "predicted"


class Store:
    def __init__(self, folder):
        self.folder = folder
        with (folder / "costs.csv").open(newline="") as file:
            _, *rows = csv.reader(file)
        self.records = {Key(*row[:3]): Record(float(row[3]), float(row[4]), row[5]) for row in rows}

    def save_records(self):
        with (self.folder / "costs.csv").open("w", newline="") as file:
            writer = csv.writer(file, lineterminator="\n")
            writer.writerow(Key._fields + Record._fields)
            writer.writerows(key + record for key, record in sorted(self.records.items()))

    def texts(self, suite, kernel):
        """By use. Empty for a kernel of which only the costs are stored."""
        path, found = self._path(suite, kernel), {}
        for section in path.read_text().split(SPLIT) if path.exists() else []:
            uses, _, text = section.split("\n", 2)
            found |= dict.fromkeys(uses.split()[1:], text.replace(ALIAS, VMEM))
        return found

    def save_texts(self, suite, kernel, texts):
        uses = {}
        for use, text in sorted(texts.items()):
            uses.setdefault(text, []).append(use)
        sections = [
            f"// {' '.join(each)}\n{ALIAS} = {VMEM}\n{text.replace(VMEM, ALIAS)}" for text, each in uses.items()
        ]
        path = self._path(suite, kernel)
        path.parent.mkdir(exist_ok=True)
        path.write_text(SPLIT.join(sections))

    def _path(self, suite, kernel):
        return self.folder / suite / f"{kernel}.mlir"
