# Timing rules append to the store and declare only a stamp. Studies depend on results/store/TOPIC.txt, a
# list of the store's files, which is made again whenever records were added, by a rule or by `portcast import`.
import re
from collections import defaultdict

from portcast.config.measure import Nodes
from portcast.devices.presence import gpus_here
from portcast.files import write_file
from portcast.measure.resources import whole_node_resources
from portcast.measure.rules import job_asks_for_gpu, round_has_records, suite_digest
from portcast.store.disturbance import RETAKES_VARIABLE
from portcast.store.files import listing

STAMPS = defaultdict(list)
DRY_RUN = workflow.output_settings.dryrun
# A timing job that leaves disturbed timings says so in its stamp, which is otherwise empty.
STAMP_IS = f'export {RETAKES_VARIABLE}="$PWD"/'


def timing_stamp(topic, name):
    """The output of a rule that adds records to a topic of the store."""
    STAMPS[topic].append(f"results/measured/{topic}/{name}.done")
    return STAMPS[topic][-1]


def reopen(stamp, records_lost=False):
    """Make a timing job run again if it has timings to take again. Give the result to its rule as a parameter.

    A real run removes the stamp. A dry run changes no file, and sees a changed parameter instead.
    """
    path = Path(stamp)
    unfinished = records_lost or (path.exists() and path.stat().st_size > 0)
    if unfinished and workflow.is_main_process and not DRY_RUN:
        path.unlink(missing_ok=True)
    return DRY_RUN and unfinished


def timings(study=None):
    """The stamps that a study's target asks for, or all of them."""
    study = "speedup" if study == "applications" else study
    topics = [study, "suite"] if study in ("speedup", "platforms") else [study] if study else list(STAMPS)
    return [stamp for topic in topics for stamp in STAMPS[topic]]


def stored(topic):
    """The input of a rule that reads a topic of the store."""
    return f"results/store/{topic}.txt"


def alone(wildcards):
    """The threads of a timing rule: all of them here, so that no other job runs beside it."""
    return workflow.cores if workflow.local_exec else 1


def whole_node(device="openmp", gpu=False):
    """The resources of a timing rule, which only clusters read."""
    return whole_node_resources(SETTINGS.measure.nodes.get(device, Nodes()), gpu=gpu)


def has_unlisted_records(topic):
    state = Path(stored(topic))
    return state.exists() and state.read_text() != listing(SETTINGS.store, topic)


def stamps_before_listing(wildcards):
    state = stored(wildcards.topic)
    return needs(STAMPS[wildcards.topic], to_make=state, outdated=has_unlisted_records(wildcards.topic))


if workflow.is_main_process and not DRY_RUN:
    for state in Path(stored("*")).parent.glob("*.txt"):
        if has_unlisted_records(state.stem):
            write_file(state, listing(SETTINGS.store, state.stem))


rule list_store:
    input:
        stamps=stamps_before_listing,
    output:
        state=stored("{topic}"),
    log:
        "results/logs/store/{topic}.log",
    priority: EARLIER
    localrule: True
    params:
        store=SETTINGS.store,
        # A dry run leaves the list as it is, and shows what new records would set off through this.
        outdated=lambda wildcards: DRY_RUN and has_unlisted_records(wildcards.topic),
    shell:
        "{PYTHON} -m portcast.measure list {params.store:q} {wildcards.topic:q} {output.state:q} 2> {log:q}"


# Jobs of one round resume each other's work. A new round, as after --forceall, times everything again.
rule start_round:
    output:
        name="results/measured/round.txt",
    log:
        "results/logs/store/round.log",
    priority: FIRST
    localrule: True
    threads: alone
    shell:
        "{PYTHON} -m portcast.measure round > {output.name:q} 2> {log:q}"


with exit_on_error():
    TIMING_JOBS = job_asks_for_gpu(SETTINGS)
    SUITE_DIGEST = suite_digest(SETTINGS)

# One job builds and times the suite on a node, host devices included, so that a speedup compares two times
# from the same machine. It takes only the timings that its round lacks.
for device, asks_for_gpu in TIMING_JOBS.items():
    stamp = timing_stamp("suite", device)
    taken_out = not round_has_records(SETTINGS.store, rules.start_round.output.name, device)

    rule:
        name:
            "measure_" + re.sub(r"\W", "_", device)
        input:
            round=rules.start_round.output.name,
        output:
            touch(stamp),
        log:
            f"results/logs/measure/{device}.log",
        priority: FIRST
        threads: alone
        resources:
            **whole_node(device, gpu=asks_for_gpu),
        params:
            code=code_of(PACKAGE / "measure/job.py"),
            outdated=reopen(stamp, records_lost=taken_out),
            device=device,
            sources=SUITE_DIGEST,
            settings=as_json(
                quick=SETTINGS.quick,
                seed=SETTINGS.seed,
                store=SETTINGS.store,
                device_folders=SETTINGS.device_folders,
                measure=SETTINGS.measure.model_dump(exclude={"devices", "nodes"}),
            ),
            # A GPU that was not here last time is a reason to run again.
            gpus=lambda wildcards, auto=device == "auto": gpus_here() if auto and workflow.local_exec else [],
        shell:
            ": > {log:q}; {STAMP_IS}{output:q};"
            " {PYTHON} -m portcast.measure time {params.device:q} {params.settings:q} {input.round:q}"
            " 2>&1 >> {log:q} | tee -a {log:q} >&2"


rule measured_speedups:
    input:
        stored("suite"),
        script=ROOT / "scripts/measured.py",
    output:
        section(
            "speedup",
            "measured",
            tables=["measured_devices", "measured_speedups"],
            figures=["measured_speedups"],
        ),
    log:
        "results/logs/measured_speedups.log",
    params:
        code=code_of("scripts/measured.py"),
        sources=SUITE_DIGEST,
        settings=as_json(
            store=SETTINGS.store,
            device_folders=SETTINGS.device_folders,
            measure={"benchmark_folders": SETTINGS.measure.benchmark_folders},
        ),
    shell:
        "{STUDY} {input.script:q} {params.settings:q} 2> {log:q}"
