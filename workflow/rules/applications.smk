rule applications_validation:
    input:
        SPEEDUP_INPUTS,
        calibration=CALIBRATION,
        script=ROOT / "scripts/applications.py",
    output:
        section(
            "applications",
            "applications",
            tables=[f"applications_{name}" for name in ("errors", "work", "directives", "cases", "omitted")],
            figures=["applications_predicted", "applications_each"],
            predictions=["applications"],
        ),
        section("platforms", "platforms_applications", tables=["platforms_applications"]),
    log:
        "results/logs/applications.log",
    priority: EARLY
    params:
        code=code_of("scripts/applications.py"),
        sources=SUITE_DIGEST,
        settings=as_json(**SUITE_SETTINGS, downloads=DATA.folder, seed=SETTINGS.seed),
        datasets=SPEEDUP_DATA,
    shell:
        "{STUDY} {input.script:q} {params.settings:q} {input.calibration:q}" " {params.datasets:q} 2> {log:q}"
