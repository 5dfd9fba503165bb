# A space is a published program, one of our two tunable ones, or a user's sweep. Each has a job and a section
# of its own; the first section compares them.
from portcast.config.parameters import TUNABLE
from portcast.parameters.tunable import BUILD_FOLDER
from portcast.studies.parameters import layout as spaces


def fixed_json(**values):
    """Settings as a function, since Snakemake takes a command's {placeholders} in a string for wildcards."""
    return lambda wildcards: as_json(**values)


TUNABLE_SAMPLES = spaces.QUICK_SAMPLES if SETTINGS.quick else SETTINGS.parameters.samples
SWEEP_SETTINGS = {"store": SETTINGS.store, "seed": SETTINGS.seed, "busy_limit": SETTINGS.measure.busy_limit}
# For each space, what its job reads: the inputs, and the settings that are its own.
SPACES = {
    name: (DATA.files("stampede2"), {"downloads": DATA.folder})
    for name in (spaces.QUICK_PUBLISHED if SETTINGS.quick else spaces.PUBLISHED)
    if DATA.has("stampede2")
}
for name in TUNABLE:
    SPACES[name] = (stored("parameters"), {"store": SETTINGS.store, "samples": TUNABLE_SAMPLES})
for name, sweep in SETTINGS.parameters.sweeps.items():
    SPACES[spaces.SWEEP_PREFIX + name] = (stored("parameters"), {"store": SETTINGS.store, "sweep": sweep})


rule build_tunable:
    input:
        source=ROOT / "resources/tunable/{tunable}.cpp",
        header=ROOT / "resources/tunable/tunable.hpp",
    output:
        program=BUILD_FOLDER + "/{tunable}",
    log:
        "results/logs/parameters/build_{tunable}.log",
    priority: FIRST
    threads: alone
    shell:
        "${{CXX:-g++}} -O3 -fopenmp {input.source:q} -o {output.program:q} 2> {log:q}"


for name in TUNABLE:
    stamp = timing_stamp("parameters", name)

    rule:
        name:
            f"time_tunable_{name}"
        input:
            program=f"{BUILD_FOLDER}/{name}",
        output:
            touch(stamp),
        log:
            f"results/logs/parameters/time_{name}.log",
        priority: FIRST
        threads: alone
        resources:
            **whole_node(),
        params:
            outdated=reopen(stamp),
            settings=as_json(**SWEEP_SETTINGS, name=name, samples=TUNABLE_SAMPLES),
        shell:
            "{STAMP_IS}{output:q}; {PYTHON} -m portcast.parameters {params.settings:q} 2> {log:q}"


for name, sweep in SETTINGS.parameters.sweeps.items():
    nodes = spaces.SWEEP_PREFIX + name.lower()
    for job in range(sweep.jobs):
        stamp = timing_stamp("parameters", f"sweep_{name}_{job + 1}")

        rule:
            name:
                f"sweep_{name}_{job + 1}"
            output:
                touch(stamp),
            log:
                f"results/logs/parameters/sweep_{name}_{job + 1}.log",
            threads: alone
            resources:
                **whole_node(nodes if nodes in SETTINGS.measure.nodes else "openmp"),
            params:
                outdated=reopen(stamp),
                settings=fixed_json(**SWEEP_SETTINGS, name=name, sweep=sweep, job=job),
            shell:
                "{STAMP_IS}{output:q}; {PYTHON} -m portcast.parameters {params.settings:q} 2> {log:q}"


def space_files(name):
    return [spaces.space_file(name, f"{stem}.csv") for stem in ("predictions", "fits", "regression")]


rule compare_spaces:
    input:
        spaces=[path for name in SPACES for path in space_files(name)],
        script=ROOT / "scripts/parameters_summary.py",
    output:
        section("parameters", "parameters", spaces.SUMMARY_TABLES, spaces.SUMMARY_FIGURES, ["parameters"]),
    log:
        "results/logs/parameters/compare.log",
    params:
        code=code_of("scripts/parameters_summary.py"),
        spaces=list(SPACES),
    shell:
        "{STUDY} {input.script:q} {params.spaces:q} 2> {log:q}"


for name, (data, own_settings) in SPACES.items():

    rule:
        name:
            f"study_space_{name}"
        input:
            data=data,
            script=ROOT / "scripts/parameters_space.py",
        output:
            section("parameters", f"parameters_{name}", spaces.space_tables(name), [f"parameters_{name}"]),
            for_comparison=space_files(name),
            runs=[] if name in spaces.PUBLISHED else spaces.space_file(name, "runs.csv"),
        log:
            f"results/logs/parameters/study_{name}.log",
        params:
            code=code_of("scripts/parameters_space.py"),
            settings=fixed_json(space=name, seed=SETTINGS.seed, quick=SETTINGS.quick, **own_settings),
        shell:
            "{STUDY} {input.script:q} {params.settings:q} 2> {log:q}"
