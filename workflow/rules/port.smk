# For each program and each model in its `port:`: the patch, and what its check showed, in results/port/NAME.MODEL.*.
from portcast.studies.advice.plan import examples_left_out

PORTS = [f"{name}.{model}" for name, program in PROGRAMS.items() for model in dict.fromkeys(program.port)]
for name in PORTS:
    timing_stamp("port", name)


# With a GPU it times the port, so it runs alone.
rule port_program:
    input:
        lambda wildcards: needs([], to_make=f"results/port/{wildcards.program}.{wildcards.model}.json"),
        stored("suite"),
        ADVICE_CALIBRATION,
        profiles=rules.profile_program.output.profiles,
        script=ROOT / "scripts/port_program.py",
    output:
        diff=update("results/port/{program}.{model}.diff"),  # one that was applied or edited is kept
        text=report("results/port/{program}.{model}.txt", category="advice"),
        json="results/port/{program}.{model}.json",
        stamp=touch("results/measured/port/{program}.{model}.done"),
    log:
        "results/logs/port/{program}.{model}.log",
    wildcard_constraints:
        program=PROGRAM_NAMES,
        model="openmp|openacc",
    threads: alone if PORTS and gpus_here() else 1
    params:
        code=code_of("scripts/port_program.py"),
        devices=SUITE_DIGEST,
        settings=rules.advise_program.params.settings,
        program=program_fields("folder", "build", "run", "sizes", "timeout_seconds", "exit_status", "check"),
        cache=compile_cache,
    shell:
        "{params.cache}{PYTHON} {input.script:q} {params.settings:q} {params.program:q} {wildcards.model}"
        " {input.profiles:q} {output.diff:q} {output.text:q} {output.json:q} < /dev/null > {log:q} 2>&1"
        " || {{ tail -n 30 {log:q} >&2; exit 1; }}"


rule port_study:
    input:
        ports=expand("results/port/{port}.json", port=PORTS),
        script=ROOT / "scripts/port_study.py",
    output:
        section("advice", "advice_ports", tables=["advice_ports"]),
    log:
        "results/logs/port_study.log",
    params:
        code=code_of("scripts/port_study.py"),
        left_out=as_json(**examples_left_out(SETTINGS)),
    shell:
        "{STUDY} {input.script:q} {params.left_out:q} {input.ports:q} 2> {log:q}"
