# Everything is written under results/ (its README lists the folders), except measurements: they go to the
# store, which no rule declares as output.
from portcast.code_digest import PACKAGE, CodeDigests
from portcast.report.layout import STUDIES

# The contents file of each section of the report, by study. The other rule files fill it through `section`.
SECTIONS = {study: [] for study in STUDIES}
CODE_DIGESTS = CodeDigests(memo=Path(".snakemake/portcast.code.json"))
# Priorities. A timing job needs every core, so it would wait for as long as any other job could start. Those
# jobs therefore go first, and the short ones that they need run alone too. Then come the longest chains of jobs.
FIRST, EARLIER, EARLY = 100, 2, 1


def section(study, name, tables=(), figures=(), predictions=()):
    """The outputs of the rule that writes one section, marked for `snakemake --report`."""
    SECTIONS[study].append(section_path(name))
    files = section_files(name, tables, figures, predictions)
    return [report(path, category=study) if path.endswith((".png", ".md")) else path for path in files]


def code_of(start):
    """As a rule's parameter, it reruns the rule when a script or module, or anything that it imports, changes."""
    return lambda wildcards: CODE_DIGESTS.of(ROOT / start)


def needs(inputs, to_make, outdated=False):
    """The inputs of a rule that takes timings or waits for them. The target `figures` waits for none.

    Snakemake has no way to skip a job for one target: ancient() still runs it, and a checkpoint hides the plan
    from a dry run. But it keeps a file as it is if that file's own inputs cannot be made, so one is named.
    """
    if set(workflow.dag_settings.targets) != {"figures"}:
        return inputs
    return ["results/no rule makes this"] if Path(to_make).exists() and not outdated else []
