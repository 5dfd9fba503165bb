BEST_DEVICE_DATA = [name for name in ("opendwarfs", "cgo17") if DATA.has(name)]


rule choose_best_device:
    input:
        store=stored("suite"),
        profiles=profiles(PROFILED),
        published=DATA.files(*BEST_DEVICE_DATA),
        script=ROOT / "scripts/best_device.py",
    output:
        section(
            "speedup",
            "best_device",
            tables=["best_device"],
            figures=["best_device"],
            predictions=["best_device"],
        ),
    log:
        "results/logs/best_device.log",
    priority: EARLY
    params:
        code=code_of("scripts/best_device.py"),
        datasets=BEST_DEVICE_DATA,
        settings=as_json(**SUITE_SETTINGS, downloads=DATA.folder, seed=SETTINGS.seed),
    shell:
        "{STUDY} {input.script:q} {params.settings:q} {params.datasets} 2> {log:q}"
