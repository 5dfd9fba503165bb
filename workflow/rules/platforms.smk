PLATFORMS_DATA = [name for name in ("opendwarfs", "knc", "rajaperf-h100-mi300a") if DATA.has(name)]


rule compare_platforms:
    input:
        store=stored("suite"),
        profiles=profiles(PROFILED),
        published=DATA.files(*PLATFORMS_DATA),
        script=ROOT / "scripts/platforms.py",
    output:
        section(
            "platforms",
            "platforms",
            tables=[
                "platforms_crossovers",
                "platforms_drivers",
                "platforms_agreement",
                "platforms_errors",
                "platforms_benchmark_drivers",
                "platforms_clusters",
            ],
            figures=["platforms_size_trends", "platforms_importance"],
            predictions=["platforms", "platforms_largest_size", "platforms_each_benchmark"],
        ),
    log:
        "results/logs/platforms.log",
    priority: EARLY
    params:
        code=code_of("scripts/platforms.py"),
        datasets=PLATFORMS_DATA,
        settings=as_json(
            **SUITE_SETTINGS, downloads=DATA.folder, seed=SETTINGS.seed, platforms=SETTINGS.platforms
        ),
    shell:
        "{STUDY} {input.script:q} {params.settings:q} {params.datasets} 2> {log:q}"
