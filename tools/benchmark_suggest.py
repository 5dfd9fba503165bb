"""Compare suggested settings with random ones on the six published spaces, as curves over several seeds.

    python tools/benchmark_suggest.py STAMPEDE2_FOLDER [--seeds 5]

The folder is `downloads`, or a data mirror. Tables and figures named parameters_suggest_* go to results/.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
import seaborn as sns
from threadpoolctl import threadpool_limits

import campaigns
from portcast.datasets import stampede2
from portcast.errors import exit_on_error, say
from portcast.parameters.figures import plain_log_ticks
from portcast.paths import RESULTS
from portcast.report.style import new_figure, write_figure
from portcast.report.tables import write_table
from portcast.studies.parameters.layout import PUBLISHED

LABELS = {
    "learn": "median error (%)",
    "seconds": "above the least time (%)",
    "speed": "above the least time per work (%)",
}


def replay(program: str, folder: Path, seeds: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The curves, and for each search the runs that it needed. One that never got there needs infinity."""
    pool, test = stampede2.read_program(program, folder)
    curves, needed = [], []
    for seed in range(seeds):
        say(f"{program}, seed {seed}")
        offered = campaigns.candidate_runs(pool, seed)
        curves.append(
            pd.DataFrame(campaigns.learning_curve(offered, test, seed)).assign(task="learn", seed=seed)
        )
        for task, runs in (("seconds", offered), ("speed", campaigns.per_work(offered, program))):
            curve = campaigns.search_curve(runs, seed).assign(task=task, seed=seed)
            near = curve[(curve.sampling == "suggested") & (curve.value <= 100 * (campaigns.NEAR_BEST - 1))]
            suggested = near.runs.min() if len(near) else np.inf
            needed.append(
                {"task": task, "suggested": suggested, "random": campaigns.random_runs_needed(runs)}
            )
            curves.append(curve)
    return pd.concat(curves).assign(program=program), pd.DataFrame(needed).assign(program=program)


def draw(task: str, curves: pd.DataFrame) -> None:
    """Lines are medians over the seeds, and bands their whole range."""
    figure, panels = new_figure(2, 3, panel_inches=(3.2, 2.6))
    for panel, (program, rows) in zip(panels, curves.groupby("program", sort=False), strict=True):
        options = {"estimator": "median", "errorbar": ("pi", 100), "legend": program == PUBLISHED[0]}
        sns.lineplot(rows.reset_index(), x="runs", y="value", hue="sampling", ax=panel, **options)
        panel.set(title=program, ylabel=LABELS[task])
        if task == "learn":
            panel.set_xscale("log")
            plain_log_ticks(panel.xaxis, rows.runs.to_numpy())
        else:
            panel.set_yscale("symlog", linthresh=5)
            panel.set_ylim(bottom=0)
    write_figure(figure, RESULTS / "figures" / f"parameters_suggest_{task}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    results = [replay(program, given.folder, given.seeds) for program in PUBLISHED]
    curves, needed = (pd.concat(tables) for tables in zip(*results, strict=True))
    learning = curves[curves.task == "learn"].pivot_table(
        "value", ["program", "sampling"], "runs", sort=False
    )
    needed["in half"] = needed.suggested <= needed.random / 2
    how = {"suggested": "median", "random": "median", "in half": "sum"}
    tables = {"learn": learning, "best": needed.groupby(["task", "program"]).agg(how)}
    for name, table in tables.items():
        print(table.round(2).to_string(), end="\n\n")
        write_table(
            table.rename(columns=str).reset_index(), RESULTS / "tables" / f"parameters_suggest_{name}"
        )
    write_table(curves, RESULTS / "tables" / "parameters_suggest_curves")
    for task, rows in curves.groupby("task"):
        draw(task, rows)


if __name__ == "__main__":
    with exit_on_error(), threadpool_limits(1):
        main()
