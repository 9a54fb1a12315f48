"""Draws what the `sizes` benchmark prints: `cargo xtask bench sizes | python plot_sizes.py FILE.svg`."""

import sys
from collections import defaultdict

import matplotlib.pyplot as plt

TITLES = {
    "write": "write from a slice",
    "read": "read into a slice",
    "download": "download a Vec",
}
TICKS = {
    2**12: "4 KiB",
    2**16: "64 KiB",
    2**20: "1 MiB",
    2**24: "16 MiB",
    2**28: "256 MiB",
}

rows: dict[str, list[list[float]]] = defaultdict(list)
for words in map(str.split, sys.stdin):
    if len(words) == 7 and words[1].isdigit():
        rows[words[0]].append([float(word) for word in words[1:]])

plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "sizes", "font.size": 9})
figure, panels = plt.subplots(
    1, 3, figsize=(10, 3.2), sharey=True, layout="constrained"
)
for panel, (work, title) in zip(panels, TITLES.items(), strict=True):
    pinned = "pinned-write" if work == "write" else "pinned-read"
    for label, table, column, style in [
        ("cl-hl, pinned memory", rows[pinned], 1, "C2--"),
        ("cl-hl", rows[work], 1, "C0.-"),
        ("raw call, event and wait", rows[work], 2, "C1.-"),
        ("raw call, blocking", rows[work], 3, "k:"),
    ]:
        panel.plot(
            [row[0] for row in table],
            [row[column] for row in table],
            style,
            label=label,
        )
    panel.set_xscale("log", base=2)
    panel.set_xticks(list(TICKS), list(TICKS.values()))
    panel.set_title(title)
    panel.grid(alpha=0.3)
panels[0].set_ylabel("GB/s")
panels[0].set_ylim(bottom=0)
figure.legend(
    *panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=4
)
figure.savefig(sys.argv[1], metadata={"Date": None, "Creator": None})
