#!/usr/bin/env python3
"""Draw the output of `bundles.py --through …` as a chart. Needs matplotlib.

bundles.py kernels.py --through eqsat | chart.py docs/tpu-gains.svg
"""

import argparse
import json
import sys

import matplotlib.pyplot as plt


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("output")
    output = parser.parse_args().output
    *rows, summary = map(json.loads, sys.stdin)
    rows.sort(key=lambda row: row["written"] / row["optimized"])
    names = [row["kernel"] for row in rows]
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "eqsat"})
    figure, axes = plt.subplots(figsize=(7.5, 1 + 0.26 * len(rows)), layout="constrained")
    gains = [row["written"] / row["optimized"] for row in rows]
    bars = axes.barh(names, [gain - 1 for gain in gains], left=1, color="#3b6ea8", label="eqsat")
    axes.bar_label(bars, [f"{row['written']} → {row['optimized']}" for row in rows], padding=7, fontsize=8)
    twins = {row["kernel"]: row["written"] / row["tuned"] for row in rows if "tuned" in row}
    axes.scatter(twins.values(), twins.keys(), marker="|", s=150, color="#d9822b", label="tuned twin", zorder=2)
    axes.set(xscale="log", xlim=(1, 1.8 * max(gains)), xlabel=f"times fewer static bundles on {summary['chip']}")
    axes.set_xticks([1, 2, 4, 8, 16], ["1×", "2×", "4×", "8×", "16×"])
    axes.minorticks_off()
    axes.margins(y=0.01)
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(loc="lower right", frameon=False)
    figure.savefig(output, metadata={"Date": None})


if __name__ == "__main__":
    main()
