"""The study's two sections of the report."""

import pandas as pd

from portcast.clocks.model import at_base, make_cases
from portcast.config import Config
from portcast.datasets import nv_dvfs, nv_dvfs_dcgm
from portcast.datasets.download import HOW_TO_GET_DATA
from portcast.report.contents import IN_VIEW, Score, Scored
from portcast.report.section import ReportSection
from portcast.stats.validation import PREDICTION_COLUMNS
from portcast.studies.clocks import figures, paper, protocol, tables
from portcast.studies.clocks.data import family_folds

KERNEL_GROUPS = 3  # where holding out each kernel alone would take too long
QUICK_GROUPS, QUICK_TREES = 2, 30
INVERSE_RULE = "time falls as the core clock rises"


class Effort:
    """How many folds and trees a run affords."""

    def __init__(self, settings: Config) -> None:
        quick = settings.quick
        self.trees = min(settings.clocks.trees, QUICK_TREES) if quick else settings.clocks.trees
        self.groups = QUICK_GROUPS if quick else KERNEL_GROUPS
        self.most_folds = QUICK_GROUPS if quick else None
        self.held_out = "half of the kernels held out (a quick run)" if quick else "one kernel held out"


def write_paper(section: ReportSection, settings: Config, datasets: list[str]) -> None:
    effort = Effort(settings)
    for name in sorted({nv_dvfs.NAME, nv_dvfs_dcgm.NAME} - set(datasets)):
        section.leave_out(f"The results on {name} need that data set. {HOW_TO_GET_DATA}")
    if nv_dvfs.NAME in datasets:
        found = paper.clock_scaling(
            nv_dvfs.read_sweeps(settings.downloads), effort.trees, settings.seed, effort.most_folds
        )
        section.predictions("clocks_paper", found)
        section.table(
            "clocks_paper_scaling",
            table := paper.scaling_table(found),
            "The paper's protocol on its data: mean error of time over the base time, with "
            f"{effort.held_out}. It leaves out six kernels, takes counters at the target clocks and scores "
            f"the base row. The paper's figures are for 1,000 trees; here there are {effort.trees}.",
        )
        section.score(
            Score(
                measure="A kernel's time at other clocks, by the paper's method (mean error)",
                unit="% error",
                cases=_cases(table, "boosted trees %", "1 / clock %"),
                rule=INVERSE_RULE,
                datasets=[nv_dvfs.NAME],
                note=f"The data and the method are the paper's own, but with {effort.trees} decision trees "
                f"for its 1,000, and with {effort.held_out}.",
                place=0,
            )
        )
        kernels = nv_dvfs.read_generated_and_real(settings.downloads)
        section.table(
            "clocks_paper_generated",
            paper.generated_table(kernels, effort.trees, settings.seed, effort.groups),
            "The paper's second task: mean error on 24 real kernels of the cycles for each round of warps "
            f"and counted operation, at one clock setting. Real kernels train in {effort.groups} folds. The "
            "median is the training rows'.",
        )
    if nv_dvfs_dcgm.NAME in datasets:
        sweeps = nv_dvfs_dcgm.read_dcgm(settings.downloads)
        section.table(
            "clocks_dcgm",
            paper.dcgm_table(sweeps, nv_dvfs_dcgm.ACTIVITIES, effort.trees, settings.seed, effort.groups),
            "Mean time error on the real kernels of nv-dvfs-dcgm (a V100 from 405 to 1380 MHz), from one "
            f"profile at the base clocks, without the base row. Real kernels train in {effort.groups} "
            "folds.",
        )


def write_model(section: ReportSection, settings: Config, sweeps: pd.DataFrame) -> None:
    effort = Effort(settings)
    cases = pd.DataFrame() if sweeps.empty else make_cases(sweeps)
    folds = [] if cases.empty else family_folds(cases, effort.most_folds)
    if not folds:
        section.predictions("clocks", pd.DataFrame(columns=PREDICTION_COLUMNS))
        section.leave_out(
            "There are too few sweeps to validate the clock model on. Advice uses the shipped fit."
        )
        return
    ours = protocol.forecast_held_out(cases, folds, "family")
    baselines = protocol.kernel_baselines(cases, sweeps, effort.trees, settings.seed, effort.most_folds)
    forecasts = pd.concat([ours, baselines], ignore_index=True)
    section.predictions("clocks", protocol.prediction_rows(forecasts))
    section.table(
        "clocks_time",
        table := tables.time_table(forecasts, settings.seed),
        f"Mean time error from one profile at the base clocks, with {effort.held_out} on every card, all "
        "kernels, and the base row not scored. The range resamples kernels. The last column forecasts the "
        "base clocks from a profile at any other setting. The model's form was chosen while looking at the "
        "nv-dvfs rows, so their errors are optimistic.",
    )
    _score_model(section, table, "A kernel's time at other clocks, from one profile (mean error)")
    section.figure(
        "clocks_kernel_errors",
        figures.kernel_errors_figure(forecasts),
        "The time error of each held-out kernel.",
    )
    _write_energy(section, ours, _write_unseen_cards(section, cases, effort, settings.seed))


def _cases(table: pd.DataFrame, ours: str, baseline: str) -> list[Scored]:
    return [
        Scored(
            platforms=[row["device"]], ours=row[ours], baseline=row.get(baseline), paper=row.get("paper %")
        )
        for row in table.to_dict("records")
    ]


def _score_model(
    section: ReportSection,
    table: pd.DataFrame,
    measure: str,
    baseline: str = "1 / clock %",
    rule: str = INVERSE_RULE,
) -> None:
    for dataset, rows in table.groupby("data", sort=False):
        is_published = dataset == nv_dvfs.NAME
        note = "This is the model of `portcast clocks`, and the paper has no such figure."
        section.score(
            Score(
                measure=measure,
                unit="% error",
                cases=_cases(rows, "portcast %", baseline),
                rule=rule,
                datasets=[nv_dvfs.NAME] if is_published else [],
                note=f"{note} {IN_VIEW}" if is_published else note,
            )
        )


def _write_unseen_cards(
    section: ReportSection, cases: pd.DataFrame, effort: Effort, seed: int
) -> pd.DataFrame | None:
    if not (folds := protocol.card_folds(cases, effort.groups)):
        section.leave_out("Holding out a whole GPU needs sweeps of at least two.")
        return None
    ours = protocol.forecast_held_out(cases, folds, "device")
    forecasts = pd.concat([ours, protocol.card_baselines(cases, effort.groups)], ignore_index=True)
    section.predictions("clocks_unseen_card", protocol.prediction_rows(forecasts))
    section.table(
        "clocks_unseen_card",
        table := tables.time_table(forecasts, seed),
        f"The same with the whole GPU held out, and the kernel too (in {effort.groups} groups): what to "
        "expect on a card that was not measured.",
    )
    _score_model(section, table, "A kernel's time at other clocks, on a GPU that was not fitted (mean error)")
    return ours


def _write_energy(
    section: ReportSection, kernel_held_out: pd.DataFrame, card_held_out: pd.DataFrame | None
) -> None:
    energy = tables.energy_rows(kernel_held_out)
    energy = energy[at_base(energy).groupby([energy.dataset, energy.device, energy.program]).transform("any")]
    if energy.empty:
        section.leave_out("Energy is unavailable: no sweep has measured power.")
        return
    columns = [
        "dataset",
        "device",
        "fold",
        "program",
        "core_mhz",
        "memory_mhz",
        "joules",
        "predicted_joules",
        "chosen",
    ]
    section.predictions("clocks_energy", energy[columns])
    section.table(
        "clocks_energy",
        table := tables.energy_table(
            energy, None if card_held_out is None else tables.energy_rows(card_held_out)
        ),
        "Measured energy at the chosen setting, above each held-out kernel's best. The fixed setting is "
        "picked in hindsight. The model is given no measured power of the kernel. Cards without power "
        "readings are absent.",
    )
    measure = "Which clocks need the least energy (the error is the extra energy of the choice)"
    _score_model(section, table, measure, "best fixed setting %", "one setting for every kernel")
    section.figure(
        "clocks_grid",
        figures.grid_figure(energy),
        "Time and energy over the clock grid for two held-out kernels: measured, and in brackets forecast.",
    )
    section.figure(
        "clocks_pareto",
        figures.pareto_figure(energy),
        "Energy against time at each setting, for each card's most core-bound and most DRAM-bound kernel, "
        "held out.",
    )
