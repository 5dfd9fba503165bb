# For each program: its profiles in results/advice/profiles/NAME/, and its advice in results/advice/NAME.*.
import re

from portcast.studies.advice.plan import folder_digest, programs_to_advise, studied

with exit_on_error():
    PROGRAMS = programs_to_advise(SETTINGS)
PROGRAM_NAMES = "|".join(map(re.escape, PROGRAMS)) or "(?!)"
ADVICE_CALIBRATION = SETTINGS.advice.calibration or ROOT / "resources/calibration/speedup.json"


def program_fields(*names):
    """Some keys of a program's entry, as a rule's parameter."""
    return lambda wildcards: as_json(**PROGRAMS[wildcards.program].model_dump(include=set(names)))


def compile_cache(wildcards):
    """The examples keep their compilations among the results, and the user's programs in the user's cache."""
    return "" if wildcards.program in SETTINGS.programs else 'PORTCAST_CACHE_DIR="$PWD"/results/build '


# The profile's times are measurements, so it runs alone.
rule profile_program:
    input:
        lambda wildcards: needs([], to_make=f"results/advice/profiles/{wildcards.program}"),
        script=ROOT / "scripts/advice_profile.py",
    output:
        profiles=directory("results/advice/profiles/{program}"),
    log:
        "results/logs/advice/profile/{program}.log",
    wildcard_constraints:
        program=PROGRAM_NAMES,
    priority: FIRST
    threads: alone
    resources:
        **whole_node(),
    params:
        code=code_of("scripts/advice_profile.py"),
        program=program_fields("folder", "build", "run", "sizes", "timeout_seconds", "exit_status"),
        files=lambda wildcards: folder_digest(PROGRAMS[wildcards.program].folder, SETTINGS),
        cache=compile_cache,
    shell:
        "{params.cache}{PYTHON} {input.script:q} {params.program:q} {output.profiles:q} < /dev/null > {log:q} 2>&1"
        " || {{ tail -n 30 {log:q} >&2; exit 1; }}"


rule advise_program:
    input:
        stored("suite"),
        ADVICE_CALIBRATION,
        profiles=rules.profile_program.output.profiles,
        script=ROOT / "scripts/advice_program.py",
    output:
        text="results/advice/{program}.txt",
        json="results/advice/{program}.json",
        page=report("results/advice/{program}.html", category="advice"),
    log:
        "results/logs/advice/{program}.log",
    wildcard_constraints:
        program=PROGRAM_NAMES,
    params:
        code=code_of("scripts/advice_program.py"),
        devices=SUITE_DIGEST,
        settings=as_json(
            store=SETTINGS.store,
            device_folders=SETTINGS.device_folders,
            advice=SETTINGS.advice.model_dump(exclude={"examples", "target_speedup"}),
        ),
        question=program_fields("size", "target_speedup", "assume_parallel", "anchor"),
    shell:
        "{STUDY} {input.script:q} {params.settings:q} {params.question:q} {input.profiles:q}"
        " {output.text:q} {output.json:q} {output.page:q} 2>&1 | tee {log:q} >&2"


rule advice_study:
    input:
        stored("suite"),
        stored("port"),
        ADVICE_CALIBRATION,
        profiles(benchmark.name for benchmark in studied(PROFILED.values())),
        predictions="results/predictions/speedup.csv",
        advice=expand(rules.advise_program.output.json, program=PROGRAMS),
        script=ROOT / "scripts/advice_study.py",
    output:
        section("advice", "advice_programs", tables=["advice_programs"]),
        section(
            "advice",
            "advice_suite",
            tables=["advice_bounds", "advice_errors", "advice_end_to_end"],
            figures=["advice_bounds", "advice_end_to_end"],
        ),
    log:
        "results/logs/advice_study.log",
    params:
        code=code_of("scripts/advice_study.py"),
        sources=SUITE_DIGEST,
        settings=as_json(
            **SUITE_SETTINGS,
            speedup={"devices": SETTINGS.speedup.devices},
            advice=SETTINGS.advice.model_dump(include={"calibration", "link_efficiency", "target_speedup"}),
        ),
    shell:
        "{STUDY} {input.script:q} {params.settings:q} {input.predictions:q} {input.advice:q} 2> {log:q}"
