CLOCK_DATA = [name for name in ("nv-dvfs", "nv-dvfs-dcgm") if DATA.has(name)]
PUBLISHED_SWEEPS = "nv-dvfs" in CLOCK_DATA
CLOCK_SETTINGS = {
    "quick": SETTINGS.quick,
    "seed": SETTINGS.seed,
    "downloads": DATA.folder,
    "clocks": {"trees": SETTINGS.clocks.trees},
}


def if_swept(*names):
    """Outputs that are certain only with the published sweeps. The store's may add them too."""
    return names if PUBLISHED_SWEEPS else ()


rule clocks_model:
    input:
        DATA.files("nv-dvfs"),
        stored("clocks"),
        script=ROOT / "scripts/clocks_model.py",
    output:
        section(
            "clocks",
            "clocks_model",
            tables=if_swept("clocks_time", "clocks_unseen_card", "clocks_energy"),
            figures=if_swept("clocks_kernel_errors", "clocks_grid", "clocks_pareto"),
            predictions=["clocks", *if_swept("clocks_unseen_card", "clocks_energy")],
        ),
        calibration="results/calibration/clocks.json",
    log:
        "results/logs/clocks_model.log",
    params:
        code=code_of("scripts/clocks_model.py"),
        settings=as_json(
            **CLOCK_SETTINGS,
            store=SETTINGS.store,
            measure={"benchmark_folders": SETTINGS.measure.benchmark_folders},
        ),
        revisions={name: benchmark.revision for name, benchmark in PROFILED.items()},
        datasets=list(if_swept("nv-dvfs")),
    shell:
        "{STUDY} {input.script:q} {params.settings:q} {output.calibration:q} {params.datasets:q} 2> {log:q}"


rule clocks_paper:
    input:
        DATA.files(*CLOCK_DATA),
        script=ROOT / "scripts/clocks_paper.py",
    output:
        section(
            "clocks",
            "clocks_paper",
            tables=[
                *if_swept("clocks_paper_scaling", "clocks_paper_generated"),
                *(["clocks_dcgm"] if "nv-dvfs-dcgm" in CLOCK_DATA else []),
            ],
            predictions=if_swept("clocks_paper"),
        ),
    log:
        "results/logs/clocks_paper.log",
    params:
        code=code_of("scripts/clocks_paper.py"),
        settings=as_json(**CLOCK_SETTINGS),
        datasets=CLOCK_DATA,
    shell:
        "{STUDY} {input.script:q} {params.settings:q} {params.datasets:q} 2> {log:q}"


# Never part of another target: it changes the fit that `portcast clocks` uses.
rule promote_clocks:
    input:
        calibration=rules.clocks_model.output.calibration,
    log:
        "results/logs/promote_clocks.log",
    localrule: True
    params:
        shipped=ROOT / "resources/calibration/clocks.json",
    shell:
        "cp {input.calibration:q} {params.shipped:q} 2> {log:q}"


# These rules set GPU clocks, so they exist only for the devices that the settings name.
for device in dict.fromkeys(SETTINGS.clocks.sweep_devices):
    stamp = timing_stamp("clocks", device)

    rule:
        name:
            f"sweep_clocks_{device}"
        output:
            touch(stamp),
        log:
            f"results/logs/sweep_clocks/{device}.log",
        threads: alone
        resources:
            **whole_node(device, gpu=True),
        params:
            outdated=reopen(stamp),
            device=device,
            settings=as_json(
                **SETTINGS.model_dump(include={"quick", "seed", "store", "device_folders"}),
                measure=SETTINGS.measure.model_dump(
                    include={"benchmarks", "benchmark_folders", "generated_kernels", "timeout_seconds"}
                    | {"busy_limit", "noise_limit"}
                ),
                clocks={"sweep": SETTINGS.clocks.sweep},
            ),
        shell:
            "{STAMP_IS}{output:q};"
            " printf %s {params.settings:q} | {PYTHON} -m portcast clocks --sweep --device {params.device:q}"
            " --configfile /dev/stdin 2> {log:q}"
