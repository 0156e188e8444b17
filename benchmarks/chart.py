"""python -m benchmarks.chart: draw the README's chart from the tables in docs/."""

from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).parents[1] / "docs"

PAGES = "performance.md", "everyday.md"

# A bar's name, and its row in the CPU's table and in the GPU's.
HEADLINES = [
    (
        "Pipeline: measure nuclei",
        "measure_nuclei 64×500×500, memory left idle",
        "measure_nuclei 64×1000×1000, H100",
    ),
    (
        "Pipeline: prepare a scan",
        "prepare_scan 60×256×256, memory left idle",
        "prepare_scan 240×256×256, H100",
    ),
    (
        "Pipeline: decimate a recording",
        "decimate_recording 64×600000, memory left idle",
        "decimate_recording 64×600000, H100",
    ),
    ("123 everyday calls, geometric mean", "Two Zen 3 cores", "H100"),
    ("1-D filter, 63 taps", "correlate 16777216 with 63", "correlate 67108864 with 63"),
    ("2-D filter, 7×7", "correlate 4096×4096 with 7×7", "correlate 8192×8192 with 7×7"),
    ("3-D filter, 5×5×5", "correlate 256×256×256 with 5×5×5", "correlate 400×400×400 with 5×5×5"),
    ("2-D Gaussian", "gaussian_filter 4096×4096", "gaussian_filter 8192×8192"),
    ("cumsum", "cumsum 16777216", "cumsum 67108864"),
    ("cumsum down columns", "cumsum 4096×4096, axis 0", "cumsum 8192×8192, axis 0"),
    ("sum", "sum 4096×4096", "sum 8192×8192"),
    ("matmul", "matmul 2048×2048", "matmul 4096×4096"),
    ("5×5 patches", "patches 1024×1024", "patches 2048×2048"),
]


def speed_up(title):
    rows = [row for page in PAGES for row in (DOCS / page).read_text().splitlines()]
    cells = next(row for row in rows if row.startswith(f"| {title}")).split("|")
    return float(next(cell for cell in cells if cell.endswith("× ")).removesuffix("× "))


def main():
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "syclten", "font.size": 10})
    names, *columns = zip(*HEADLINES, strict=True)
    figure, panels = plt.subplots(1, 2, figsize=(9.5, 4.2), sharey=True, layout="constrained")
    for panel, machine, titles in zip(panels, ("Two EPYC cores", "H100"), columns, strict=True):
        values = [speed_up(title) for title in titles]
        colours = ["#2a6f97" if value >= 1 else "#a8b5bd" for value in values]
        bars = panel.barh(names, values, color=colours)
        panel.bar_label(bars, fmt="%.2f×", padding=3, bbox={"fc": "white", "lw": 0, "pad": 0})
        panel.axvline(1, color="black", linewidth=0.8, zorder=0)
        panel.set(
            title=machine, xticks=[1], xticklabels=["fastest peer"], xlim=(0, 1.2 * max(values))
        )
        panel.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.savefig(DOCS / "speed.svg", metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
