"""The report's section on what was measured. The argument is the settings, as JSON."""

from portcast.measure.timings import timings_table
from portcast.report.section import ReportSection
from portcast.store.suite_records import benchmarks_of, read_suite
from portcast.studies.common.job import study_job
from portcast.studies.measured import figures, tables

with study_job() as settings, ReportSection("measured", "speedup", "Measured speedups") as section:
    suite = read_suite(settings.store, settings.device_folders)
    benchmarks = benchmarks_of(suite.timings, settings.measure.benchmark_folders)
    timings = timings_table(suite.timings, benchmarks)
    rows = tables.speedups(timings, benchmarks)
    section.table(
        "measured_devices",
        tables.devices_table(suite.timings, timings, rows, benchmarks),
        "The store's measurements of the suite. Noise is the relative standard error of a timing's samples. "
        "Stale records timed another revision of a benchmark, and disturbed ones were taken on a busy "
        "machine or scattered too widely. Neither kind is used.",
    )
    section.figure(
        "measured_speedups",
        figures.speedups_figure(rows),
        "Measured: each benchmark at its main size against one core of the same machine, without copies.",
    )
    section.table(
        "measured_speedups", tables.speedups_table(rows), "Measured: median seconds of one repetition."
    )
    if probes := tables.newest_probes(suite.probes):
        section.table(
            "measured_gpus", tables.probes_table(probes, suite.devices), "Measured by the GPU probe."
        )
        section.figure(
            "measured_copies", figures.copies_figure(probes), "Measured: copies to and from each GPU."
        )
    for note in tables.disturbed_notes(suite.timings, timings, benchmarks):
        section.leave_out(note)
    if not any(record.is_current(benchmarks) for record in suite.timings):
        section.leave_out("The suite has not been timed. Run `snakemake --cores 8`, or `portcast import`.")
