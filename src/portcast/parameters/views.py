"""A fit as people read it, in the terminal or on a page. Both show the same parts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from portcast.parameters.comparison import FOLDS
from portcast.parameters.fit import Fit, simple_rows
from portcast.parameters.regions import RegionFits
from portcast.parameters.runs import Column, Skipped, roles_in_words
from portcast.report.tables import aligned, numeric_columns, text_rows

TERMS_CAPTION = (
    "Terms in order of entry, R squared so far, and the F test of dropping each from the whole regression. "
    "Products were chosen on these same rows, so their p values are too small."
)
GOALS = {"learn": "to learn the space", "best": "to find the best"}
INTERVAL_NOTE = "low to high is a 90% interval for one run."
LAW_CAPTION = (
    "The runs and the scaling law, with its 90% interval, along each parameter that has enough values. "
    "Other parameters are as in the largest run."
)
MOST_LAWS_DRAWN = 12
POOR_LAW_ERROR = 0.3
POOR_LAW_NOTE = (
    f"No scaling law is shown: the best misses the largest values by more than {POOR_LAW_ERROR:.0%}."
)


class ViewPart(NamedTuple):
    heading: str
    cells: list[list[str]]
    numeric: list[bool]
    note: str


def _part(heading: str, table: pd.DataFrame, note: str = "") -> ViewPart:
    return ViewPart(heading, text_rows(table), numeric_columns(table), note)


def setting_text(setting: dict[str, Any]) -> str:
    return " ".join(f"{name}={value}" for name, value in setting.items())


def best_table(summary: dict[str, Any]) -> pd.DataFrame:
    entries = {"any combination": summary["best"], "settings that ran": summary["best_sampled"]}
    entries["single runs, as measured"] = summary["best_run"]
    entries = {among: entry for among, entry in entries.items() if entry}
    table = pd.DataFrame(entries.values(), columns=["setting", "predicted", "low", "high", "measured"])
    table.insert(0, "among", list(entries))
    return table.assign(setting=table.setting.map(setting_text)).astype({"measured": float})


def opening(fit: Fit | RegionFits) -> list[str]:
    summary = fit.summary
    if isinstance(fit, RegionFits):
        return [
            f"Fitted {summary['target']} in {len(summary['regions']):,} regions. "
            "For predictions, suggestions and the whole analysis of one, add --region.",
            *_reading_of_regions(summary["regions"]),
            *(f"Region {r['region']!r}: {line}" for r in summary["regions"] for line in _remarks(r)),
            *summary["warnings"],
        ]
    return [
        f"Fitted {summary['target']} on {summary['rows']:,} rows at {summary['settings']:,} settings.",
        *_reading(summary),
        *_remarks(summary),
        *([] if summary["explained"] or not summary["best_run"] else [_lucky_run(summary)]),
        *([POOR_LAW_NOTE] if _poor_laws(summary) else []),
    ]


def _reading(summary: dict[str, Any]) -> list[str]:
    """What each column was taken for. It comes first, since every answer below depends on it."""
    columns = [Column(**column) for column in summary["columns"]]
    lines = roles_in_words(columns)
    if any(column.role in ("result", "phase", "label", "follower") for column in columns):
        lines.append("To choose other settings, name each with --parameter.")
    return [*lines, *summary["notes"]]


def _reading_of_regions(regions: list[dict[str, Any]]) -> Iterator[str]:
    """What holds for every region is said once."""
    each = {region["region"]: _reading(region) for region in regions}
    shared = [line for line in next(iter(each.values())) if all(line in lines for lines in each.values())]
    yield from shared
    for name, lines in each.items():
        if own := [line for line in lines if line not in shared]:
            yield f"Region {name!r}: {' '.join(own)}"


def _lucky_run(summary: dict[str, Any]) -> str:
    run = summary["best_run"]
    setting = setting_text(run["setting"])
    return f"The best single run measured {run['measured']:.4g} at {setting}, which may be luck."


def _poor_laws(summary: dict[str, Any]) -> bool:
    """Tuning parameters seldom follow a law. It is shown anyway where it is the only model, or was used."""
    entries = [summary["best"], *summary["predictions"], *summary["suggestions"]]
    errors = [law["held_out_error"] for law in summary["laws"]]
    if any(law["phases"] for law in summary["laws"]):
        return False
    return bool(errors) and min(errors) > POOR_LAW_ERROR and not any(entry["by_law"] for entry in entries)


def _remarks(summary: dict[str, Any]) -> list[str]:
    return [*(f"Skipped {Skipped(**skipped)}." for skipped in summary["skipped"]), *summary["warnings"]]


def parts(fit: Fit | RegionFits) -> Iterator[ViewPart]:
    summary = fit.summary
    if isinstance(fit, RegionFits):
        laws = [
            law | {"where": {"region": region["region"]} | law["where"]}
            for region in summary["regions"]
            for law in region["laws"]
        ]
        yield from _law_parts(summary["target"], laws)
        return
    yield _error_part(summary)
    if summary["explained"]:
        parameters = pd.DataFrame(summary["parameters"]).set_index("name").astype(float)
        parameters["importance"] *= 100
        parameters.columns = ["importance (%)", "Pearson", "Spearman"]
        yield _part(
            "Which parameters matter",
            parameters.round(3).reset_index(names="parameter"),
            f"Regression: {summary['formula']}" if "spline" in summary["models"] else "",
        )
        yield _part(f"Best {summary['target']}", best_table(summary), " ".join(_best_notes(summary)))
    if summary["laws"] and not _poor_laws(summary):
        yield from _law_parts(summary["target"], summary["laws"])
        yield from _phase_parts(summary["laws"])
    if summary["predictions"]:
        yield _settings_part("Predictions", summary["predictions"])
    if summary["suggestions"]:
        yield _settings_part(f"Run these next, {GOALS[summary['goal']]}", summary["suggestions"])


def _error_part(summary: dict[str, Any]) -> ViewPart:
    errors = 100 * pd.DataFrame(summary["models"], dtype=float).T
    errors.columns = ["median error (%)", "90th percentile (%)", "inside 90% interval (%)"]
    folds = min(FOLDS, summary["settings"])
    note = f"{summary['scored_rows']:,} rows in {folds} folds, with the repeats of a setting in one fold. "
    if summary["noise"] is None:
        note += "Repeat a few settings to see how much of the error is noise."
    else:
        note += f"The noise between repeats alone makes a median error of {100 * summary['noise']:.2g}%."
    return _part("Cross-validated error", errors.reset_index(names="model"), note)


def _best_notes(summary: dict[str, Any]) -> Iterator[str]:
    best, sampled, run = summary["best"], summary["best_sampled"], summary["best_run"]
    if sampled and sampled["by_measurement"]:
        yield (
            f"The model prefers another setting, but {setting_text(sampled['setting'])} measured better than "
            "the noise explains, so its own result stands as its prediction. Repeat it to be sure."
        )
    elif run and run["setting"] != sampled["setting"]:
        yield "The noise explains the lead of the best single run."
    if best["by_measurement"]:
        if best["ties"]:
            yield f"Other settings that measured within the noise of it: {best['ties']:,}."
    elif best["within_noise"]:
        yield "The best is within the noise: a typical setting is predicted inside its interval."
    elif best["ties"]:
        others = "1 setting that ran is" if best["ties"] == 1 else f"{best['ties']:,} settings that ran are"
        yield f"{others} predicted inside the first's interval, and may be as good."
    if best["far"]:
        yield f"The first is far from every run: {best['far']}. If it cannot run, add a --constraint."
    elif best["outside"]:
        yield f"The first is extrapolated in {', '.join(best['outside'])}."
    elif best["measured"] is None:
        yield "The first was never run: check that the program allows it, and time it."
    yield INTERVAL_NOTE


def _law_parts(target: str, laws: list[dict[str, Any]]) -> Iterator[ViewPart]:
    def labelled(law: dict[str, Any], cells: dict[str, Any]) -> dict[str, Any]:
        return {"for": setting_text(law["where"])} | cells if law["where"] else cells

    formulas = [
        labelled(
            law, {"law": f"{target} = {law['formula']}", "held-out error (%)": 100 * law["held_out_error"]}
        )
        for law in laws
    ]
    yield _part(
        "Scaling law",
        pd.DataFrame(formulas),
        "The error is at the largest values, of a law that was chosen and fitted without them.",
    )
    forecasts = [
        labelled(law, entry | {"setting": setting_text(entry["setting"])})
        for law in laws
        for entry in law["forecasts"]
    ]
    if forecasts:
        yield _part(
            "Beyond the runs, by the law",
            pd.DataFrame(forecasts),
            f"{INTERVAL_NOTE} It widens with each doubling, because programs change regime.",
        )


def _phase_parts(laws: list[dict[str, Any]]) -> Iterator[ViewPart]:
    for law in (law for law in laws if law["phases"]):
        rows = [
            {
                "phase": phase["name"] + (" (encloses others)" if phase["encloses"] else ""),
                "law": phase["formula"],
                "held-out error (%)": 100 * phase["held_out_error"],
                "of the largest run (%)": 100 * (np.nan if phase["share"] is None else phase["share"]),
                **{setting_text(entry["setting"]): entry["predicted"] for entry in phase["forecasts"]},
            }
            for phase in law["phases"]
        ]
        heading = f"Phases for {setting_text(law['where'])}" if law["where"] else "Phases"
        yield _part(heading, pd.DataFrame(rows), " ".join(map(_dominance, law["dominant"])))


def _dominance(entry: dict[str, Any]) -> str:
    text = (
        f"At {setting_text(entry['setting'])}, {entry['phase']} will dominate by these laws, with "
        f"{entry['share']:.0%} of the phases' time."
    )
    if entry["phase"] != entry["largest_timer"]:
        text += f" That is the time outside the timers, of which {entry['largest_timer']} is the largest."
    if entry["rival"]:
        text += f" But {entry['rival']} is inside its 90% interval, and may be as large."
    if later := entry["later"]:
        text += f" If the laws hold to {setting_text(later['setting'])}, {later['phase']} dominates there."
    return text


def _settings_part(heading: str, entries: list[dict[str, Any]]) -> ViewPart:
    def caution(entry: dict[str, Any]) -> str:
        if entry["outside"]:
            law = ", so by the scaling law" if entry["by_law"] else ""
            return f"outside the sampled range of {', '.join(entry['outside'])}{law}"
        return f"far from every run: {entry['far']}" if entry["far"] else ""

    table = pd.DataFrame(entries, columns=["setting", "predicted", "low", "high"])
    table["setting"], cautions = table.setting.map(setting_text), list(map(caution, entries))
    if not (flagged := sum(map(bool, cautions))):
        return _part(heading, table)
    warning = (
        f"Extrapolated: {flagged:,} of {len(table):,}. The cross-validated error says nothing about those."
    )
    return _part(heading, table.assign(caution=cautions), warning)


def as_text(fit: Fit | RegionFits) -> str:
    lines = opening(fit)
    for part in parts(fit):
        lines += ["", part.heading, *(f"  {line}" for line in aligned(part.cells, part.numeric))]
        lines += [part.note] if part.note else []
    # A control character in a user's cell must not steer the terminal.
    return "\n".join(line if line.isprintable() else ascii(line)[1:-1] for line in lines)


def as_page(fit: Fit | RegionFits, title: str) -> str:
    # Imported here because matplotlib takes a second to load, and only the page needs it.
    from portcast.parameters import figures
    from portcast.report.pages import image_url, render_page
    from portcast.report.style import figure_bytes, new_figure

    target, tables, shown = fit.summary["target"], list(parts(fit)), []
    laws = fit.laws if isinstance(fit, RegionFits) else [(setting_text(law.where), law) for law in fit.laws]
    if laws and (isinstance(fit, RegionFits) or not _poor_laws(fit.summary)):
        shown.append((figures.law_figure(laws[:MOST_LAWS_DRAWN], target), LAW_CAPTION))
    if isinstance(fit, Fit):
        errors, panels = new_figure(panel_inches=(5.5, 3.4))
        figures.draw_error_distributions(panels[0], fit.held_out)
        panels[0].legend()
        fitted = fit.runs.measured.to_numpy()[simple_rows(len(fit.runs.measured))] / np.exp(
            fit.spline.residuals_
        )
        shown += [
            (errors, "Errors on the held-out rows."),
            (figures.space_figure(fit.runs, target), figures.SPACE_CAPTION),
            (figures.residual_figure(fitted, fit.spline.residuals_, target), figures.RESIDUAL_CAPTION),
        ]
        tables.append(_part("Terms of the regression", fit.spline.significance(), TERMS_CAPTION))
    return render_page(
        "fit.html",
        title=title,
        opening=opening(fit),
        parts=tables,
        figures=[(image_url(figure_bytes(figure, "png")), caption) for figure, caption in shown],
    )
