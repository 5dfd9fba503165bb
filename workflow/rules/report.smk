from portcast.report.layout import FIGURE_FORMATS, PAPER_STUDIES, SUMMARY, TABLE_FORMATS

ALL_SECTIONS = [path for sections in SECTIONS.values() for path in sections]


rule write_report:
    input:
        stored("suite"),
        sections=ALL_SECTIONS,
        script=ROOT / "scripts/report.py",
    output:
        page="results/report.html",
        summary=SUMMARY,
        tables=expand("results/tables/{name}.{suffix}", name=["papers", "scoreboard"], suffix=TABLE_FORMATS),
        figures=expand("results/figures/paper_{study}.{suffix}", study=PAPER_STUDIES, suffix=FIGURE_FORMATS),
    log:
        "results/logs/report.log",
    params:
        code=code_of("scripts/report.py"),
        settings=as_json(
            quick=SETTINGS.quick,
            store=SETTINGS.store,
            device_folders=SETTINGS.device_folders,
            benchmark_folders=SETTINGS.measure.benchmark_folders,
            missing=list(DATA.missing()),
        ),
    shell:
        "{STUDY} {input.script:q} {params.settings:q} {input.sections:q} 2> {log:q}"


# It times nothing: see `needs` in common.smk.
rule figures:
    input:
        rules.write_report.output,


for study, sections in SECTIONS.items():

    rule:
        name:
            study
        input:
            timings(study),
            sections,


onsuccess:
    if set(workflow.dag_settings.targets) <= {"all", "figures"} and not workflow.dag_settings.until:
        from portcast.studies.common.overview import Overview

        print(Path(SUMMARY).read_text() + Overview(ALL_SECTIONS, DATA.missing()).closing_words())


onerror:
    cancel_unfinished()
    print(
        "A job failed. Its log, named above, has the cause. No measurement is lost: run again to go on."
    )
