from portcast.studies.speedup.checks import check_devices

with exit_on_error():
    check_devices(SETTINGS)
TIMINGS = ("rajaperf-v100", "rajaperf-h100-mi300a", "hecbench-gh200", "hecbench-mi250", "bristol-apps")
SPEEDUP_DATA = [name for name in TIMINGS if DATA.has(name)]
SPEEDUP_INPUTS = [
    *profiles(PROFILED),
    rules.profile_generated.output.folder,
    stored("suite"),
    *DATA.files(*SPEEDUP_DATA),
    ROOT / "resources/rajaperf.yaml",
    ROOT / "resources/applications.yaml",
    *sorted(ROOT.glob("resources/applications/*.[yj]*")),
    ROOT / "resources/routines/instructions.yaml",
]
CALIBRATION = "results/calibration/speedup.json"


rule speedup_suite:
    input:
        SPEEDUP_INPUTS,
        script=ROOT / "scripts/speedup_suite.py",
    output:
        section(
            "speedup",
            "speedup_suite",
            tables=[
                "speedup_benchmarks",
                "speedup_measured",
                "speedup_forecasts",
                "speedup_coefficients",
                "speedup_extrapolation",
            ],
            figures=["speedup_measured", "speedup_forecasts"],
        ),
        calibration=CALIBRATION,
    log:
        "results/logs/speedup_suite.log",
    priority: EARLY
    params:
        code=code_of("scripts/speedup_suite.py"),
        sources=SUITE_DIGEST,
        settings=as_json(
            **SUITE_SETTINGS, downloads=DATA.folder, speedup={"devices": SETTINGS.speedup.devices}
        ),
        datasets=SPEEDUP_DATA,
    shell:
        "{STUDY} {input.script:q} {params.settings:q} {output.calibration:q} {params.datasets:q} 2> {log:q}"


rule speedup_validation:
    input:
        SPEEDUP_INPUTS,
        script=ROOT / "scripts/speedup_validation.py",
    output:
        section(
            "speedup",
            "speedup_errors",
            tables=["speedup_errors", "speedup_device_held_out", "speedup_nodes", "speedup_worst"],
            figures=["speedup_predicted", "speedup_errors"],
            predictions=["speedup", "speedup_device_held_out"],
        ),
        section(
            "speedup",
            "speedup_classes",
            tables=["speedup_classes", "speedup_feature_importance"],
            figures=["speedup_classes"],
            predictions=["speedup_classes"],
        ),
    log:
        "results/logs/speedup_validation.log",
    priority: EARLIER
    params:
        code=code_of("scripts/speedup_validation.py"),
        sources=SUITE_DIGEST,
        settings=as_json(
            **SUITE_SETTINGS,
            downloads=DATA.folder,
            seed=SETTINGS.seed,
            speedup=SETTINGS.speedup.model_dump(include={"thresholds", "trees"}),
        ),
        datasets=SPEEDUP_DATA,
    shell:
        "{STUDY} {input.script:q} {params.settings:q} {params.datasets:q} 2> {log:q}"


# The shipped file is not an output, so that no other target, and no --delete-all-output, can touch it.
rule promote:
    input:
        calibration=CALIBRATION,
        script=ROOT / "scripts/promote_calibration.py",
    log:
        "results/logs/promote.log",
    localrule: True
    shell:
        "{PYTHON} {input.script:q} {input.calibration:q} 2>&1 | tee {log:q}"
