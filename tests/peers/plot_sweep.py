"""Draws the sweep of products: `cargo xtask bench array -- sweep | python plot_sweep.py FILE.svg`."""

import re
import sys

import matplotlib.pyplot as plt

# By the shortest side, which decides what limits a product.
CLASSES = [
    (1, "a vector", "C2^"),
    (64, "a side of 2 to 64", "C1s"),
    (8192, "longer", "C0o"),
]

text = sys.stdin.read()
peer = re.findall(r", (\w+)'s µs, their ratio", text)[0]
rows = [line.split() for line in text.splitlines() if line.startswith("shape ")]
points = [(min(map(int, row[1:4])), float(row[6]), float(row[7])) for row in rows]

plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sweep", "font.size": 9})
figure, panel = plt.subplots(figsize=(7, 3.6), layout="constrained")
shorter = 0
for longest, label, style in CLASSES:
    chosen = [point for point in points if shorter < point[0] <= longest]
    times, ratios = [point[1] for point in chosen], [point[2] for point in chosen]
    panel.loglog(times, ratios, style, label=label, markersize=3)
    shorter = longest
panel.axhline(1, color="k", linewidth=0.6)
panel.axhline(1.5, color="k", linewidth=0.6, linestyle=":")
panel.set_yticks([0.5, 0.7, 1, 1.5], ["0.5", "0.7", "1", "1.5"])
panel.set_yticks([], minor=True)
panel.set_xlabel(f"{peer}'s time, µs")
panel.set_ylabel(f"cl-hl's time over {peer}'s")
panel.grid(alpha=0.3)
panel.legend()
figure.savefig(sys.argv[1], metadata={"Date": None, "Creator": None})
