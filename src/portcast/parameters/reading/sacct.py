"""Slurm's accounting, as sacct(1) describes it: aligned, or with --parsable or --parsable2."""

import re
from collections import defaultdict
from dataclasses import replace

from portcast.parameters.reading.sheet import Sheet, folded, sheet_of

TARGETS = ("Elapsed", "ElapsedRaw")
# In the order in which one stands for those that repeat it.
SETTINGS = (
    *("nnodes", "allocnodes", "reqnodes", "ntasks", "ncpus", "alloccpus", "reqcpus", "gpus", "reqcpufreq"),
    *("cluster", "partition", "constraints", "jobname"),
)
IDENTIFIERS = ("jobid", "jobidraw")
_MEASURED = (
    r"state|(derived)?exitcode|elapsed(raw)?|(cpu|plannedcpu|resvcpu)(time)?(raw)?|(total|user|system)cpu"
)
_USAGE = r"(ave|max|min)(cpu|diskread|diskwrite|pages|rss|vmsize)\w*|consumedenergy(raw)?|tresusage\w+"
_OTHER = (
    r"account|\w*comment|(alloc|req)(tres|gres)|associd|blockid|container|dbindex|eligible|end|start|submit\w*|"
    r"flags|[gu]id|group|user|layout|mcslabel|nodelist|priority|qos\w*|reason|req\w+|reserv\w+|planned|"
    r"suspended|timelimit(raw)?|wckey(id)?|workdir|extra|failednode|licenses|restarts|std(err|in|out)"
)
_FIELD = re.compile("|".join([*SETTINGS, *IDENTIFIERS, _MEASURED, _USAGE, _OTHER]))
# A narrow column cuts a state short, and ends it with a plus.
STATES = (
    *("COMPLETED", "BOOT_FAIL", "CANCELLED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PENDING"),
    *("PREEMPTED", "RUNNING", "REQUEUED", "RESIZING", "REVOKED", "SUSPENDED", "TIMEOUT"),
)
OWN_STEPS = ("batch", "extern", "interactive")  # Slurm makes these; srun's steps are numbered

JobRecord = tuple[int, dict[str, str]]


def is_output(sheet: Sheet) -> bool:
    names = [folded(name) for name in sheet.cells if not name.startswith("(unnamed")]
    own = [name for name in names if _FIELD.fullmatch(name)]
    telling = {*IDENTIFIERS, "nnodes", "alloccpus", "allocnodes", "ncpus", "jobname"}
    return (bool(telling & set(own)) and len(own) == len(names) > 1) or (len(own) > 2 and "jobid" in own)


def from_sheet(sheet: Sheet, target: str) -> Sheet:
    """A row for each job. If the jobs are all alike and their steps are not, the study is in the steps."""
    records = [(line, _plain(row)) for line, row in sheet.records()]
    jobs: list[JobRecord] = []
    steps: dict[int, list[JobRecord]] = defaultdict(list)
    for line, row in records:
        if _step(row):
            steps[len(jobs) - 1].append((line, row))  # sacct prints a job's steps under it
        else:
            jobs.append((line, row))
    launched = {job: [step for step in own if _step(step[1])[0].isdigit()] for job, own in steps.items()}
    every_launch = [step for own in launched.values() for step in own]
    if _variety(jobs) <= 1 < _variety(every_launch):
        runs, note = every_launch, "The job steps that srun started are the runs, since only they differ."
        failures = [_failure(row) for _, row in runs]
    else:
        runs = [
            (line, _with_steps(row, steps[job], launched.get(job, [])))
            for job, (line, row) in enumerate(jobs)
        ]
        failures = [_job_failure(row, launched.get(job, [])) for job, (_, row) in enumerate(jobs)]
        note = (
            f"The {len(records) - len(jobs):,} job steps are parts of their jobs, and no runs of their own."
        )

    names = {folded(name): name for name in sheet.cells}
    names |= {"gpus": "GPUs"} if "gpus" not in names and any("gpus" in row for _, row in runs) else {}
    # A column that sacct does not write was added by the user, so the values must say what each one is.
    added = any(not _FIELD.fullmatch(key) and not key.startswith("(unnamed") for key in names)
    keys = sorted(names, key=lambda key: SETTINGS.index(key) if key in SETTINGS else len(SETTINGS))
    keys = list(names) if added else keys
    rows = ((line, [row.get(key, "0") for key in keys]) for line, row in runs)
    return replace(
        sheet_of(rows, [names[key] for key in keys], sheet.path, sheet.delimiter),
        settings=None if added else [names[key] for key in keys if key in SETTINGS and names[key] != target],
        unusable={position: failure for position, failure in enumerate(failures) if failure},
        notes=[*sheet.notes, *([note] if len(runs) < len(records) else [])],
    )


def _plain(row: dict[str, str]) -> dict[str, str]:
    """Counts and sizes without their multiples, which are of 1024, except that energy's are of 1000."""
    for key, text in row.items():
        if key not in ("jobname", *IDENTIFIERS) and (found := re.fullmatch(r"([\d.]{1,20})([KMGTP])", text)):
            base = 1000 if "energy" in key or "freq" in key else 1024
            if found[1].count(".") <= 1 and found[1] != ".":
                row[key] = f"{float(found[1]) * base ** ('KMGTP'.index(found[2]) + 1):.0f}"
    gpus = re.search(r"gres/gpu=(\d+)(?:,|$)", row.get("alloctres") or row.get("reqtres", ""))
    return {"gpus": gpus[1]} | row if gpus else row


def _step(row: dict[str, str]) -> str:
    """What follows the dot in 4100.batch or 4100.0. It is empty for a job."""
    if identifier := row.get("jobid") or row.get("jobidraw"):
        return identifier.partition(".")[2]
    return row["jobname"] if row.get("jobname") in OWN_STEPS else ""


def _variety(records: list[JobRecord]) -> int:
    return len({tuple(row.get(key) for key in SETTINGS[:8]) for _, row in records})


def _with_steps(job: dict[str, str], steps: list[JobRecord], launched: list[JobRecord]) -> dict[str, str]:
    """Only steps have a count of tasks, or a use of memory. The job gets the largest of theirs."""

    def largest(key: str) -> str:
        texts = [row[key] for _, row in (launched if key == "ntasks" else steps)]
        return max(texts, key=lambda text: (len(text), text), default="")

    return {key: text or largest(key) for key, text in job.items()}


def _job_failure(job: dict[str, str], launched: list[JobRecord]) -> str:
    if re.fullmatch(r"\d+\+\d+", job.get("jobid", "")):
        return "one part of a heterogeneous job"
    # A script goes on after srun fails, and its job then counts as completed.
    return _failure(job) or ("a job step that failed" if any(_failure(row) for _, row in launched) else "")


def _failure(row: dict[str, str]) -> str:
    state = row.get("state", "").upper().partition(" ")[0].rstrip("+")
    state = next((known for known in STATES if known.startswith(state)), state)
    if state not in ("COMPLETED", "CD"):
        return f"the state {state}"
    return "" if re.fullmatch(r"|0|0+:0+", row.get("exitcode", "")) else "an exit code other than 0"
