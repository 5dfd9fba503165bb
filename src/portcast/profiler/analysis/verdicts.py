"""A loop's verdict: the worst that the compiler, its calls and tracing say of it. Nothing is assumed."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from portcast.profiler.analysis.coupling import coupling_findings
from portcast.profiler.analysis.dependences import memory_findings, unchecked_findings
from portcast.profiler.analysis.exits import exit_findings
from portcast.profiler.analysis.findings import ONE_TRIP, Finding, quoted
from portcast.profiler.analysis.library import library_findings
from portcast.profiler.analysis.scalars import scalar_findings
from portcast.profiler.analysis.tree import LoopNode, Node
from portcast.profiler.calls.nodes import CallNode
from portcast.profiler.gcc.facts import ExitKind
from portcast.profiler.gcc.written import Role
from portcast.profiler.profile import Reduction, Sampling, Verdict

BEST_TO_WORST: tuple[Verdict, ...] = ("parallel", "reduction", "scan", "unknown", "serial")
MOST_FINDINGS = 4  # in the evidence, which must fit a few lines of a table


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    evidence: str
    basis: Literal["proven", "observed"]
    reductions: list[Reduction]
    findings: list[Finding] = field(default_factory=list)
    sampled: Sampling | None = None
    needs: list[Finding] | None = None  # all but its messages and timers, unless one of the others blocks it


def _deleted(node: LoopNode) -> Iterator[Finding]:
    """A loop that only counts has lost its body, or never had one."""
    facts = node.facts
    computes = any(value.role != Role.INDUCTION for value in facts.carried)
    # The optimiser replaces `hits++` by a formula after the loop, but the source shows what it is.
    written = facts.written.variables if facts.written else []
    computes |= any(one.only_counts and one.live_after for one in written)
    if not (facts.has_effects or computes or any(exit.kind != ExitKind.COUNTED for exit in facts.exits)):
        yield Finding("unknown", "the optimiser left nothing of its body, so the run could not judge it")


def _unobserved(node: LoopNode) -> Iterator[Finding]:
    if node.facts.independent:
        return
    if node.iterations <= node.invocations:
        yield Finding("unknown", ONE_TRIP)
    else:
        yield from unchecked_findings(node)


def _grounds(node: LoopNode) -> tuple[str, bool]:
    """Why no other dependence goes through memory, and whether that is proven."""
    tracing = node.tracing
    if node.facts.independent:
        return "proven by the compiler", True
    if tracing.proofs >= node.invocations:
        return "proven from its index expressions, for this run's arrays and sizes", True
    how = (
        "proven from its index expressions"
        if 2 * tracing.proofs > tracing.checked
        else "observed on this input,"
    )
    checked = min(node.invocations, tracing.checked)
    return f"{how} in {checked:,} of {node.invocations:,} invocations", False


def _sampling(node: LoopNode) -> Sampling | None:
    traced = node.tracing.checked
    return Sampling(traced=traced, invocations=node.invocations) if traced < node.invocations else None


def _judge_copy(node: Node) -> Judgement:
    *source, target = node.sites
    into = quoted(target.site.name, "an array")
    if source and (not target.arrays or (len(target.arrays) == 1 and source[0].arrays == target.arrays)):
        return Judgement("unknown", f"a copy within {into}, whose two ranges may overlap", "observed", [])
    text = (
        f"a copy from {quoted(source[0].site.name, 'an array')} to {into}" if source else f"a fill of {into}"
    )
    return Judgement("parallel", f"{text}, which a port can do on the device", "observed", [])


@cache
def judge(node: Node) -> Judgement:
    if isinstance(node, CallNode):
        return Judgement(
            "parallel", f"a call of `{node.routine.name}`, which a GPU library has too", "proven", []
        )
    if not isinstance(node, LoopNode):
        return _judge_copy(node)
    findings = [*library_findings(node), *scalar_findings(node), *memory_findings(node), *exit_findings(node)]
    if all(finding.message for finding in findings if finding.blocks):
        findings += [*coupling_findings(node), *_deleted(node), *_unobserved(node)]
    findings.sort(key=lambda finding: -BEST_TO_WORST.index(finding.verdict))
    verdict = findings[0].verdict if findings else "parallel"
    needs = [finding for finding in findings if not finding.message]
    if verdict in ("serial", "unknown"):
        otherwise = next((finding.verdict for finding in findings if not finding.message), "parallel")
        findings = sorted((one for one in findings if one.blocks), key=lambda one: one.is_side_issue)
        proven = any(finding.proven and finding.verdict == verdict for finding in findings)
        closing, sampled = [], None
        if all(finding.message for finding in findings):
            without = f"without it the verdict would be `{otherwise}` ({_grounds(node)[0]})"
            what = "timer" if "reads a clock" in findings[0].text else "message"
            closing = [f"that {what} is its only obstacle, and {without}"]
    else:
        grounds, proven = _grounds(node)
        sampled = None if proven else _sampling(node)
        proven &= all(
            value.stale_counter is None and value.change_counter is None for value in node.facts.carried
        )
        proven &= all(exit.kind != ExitKind.REPORTS for exit in node.facts.exits)
        closing = [f"no {'other ' if verdict != 'parallel' else ''}dependence between iterations ({grounds})"]
    texts = list(dict.fromkeys(finding.text for finding in findings if finding.text))
    more = [f"and {len(texts) - MOST_FINDINGS} more"] if len(texts) > MOST_FINDINGS else []
    return Judgement(
        verdict,
        "; ".join(texts[:MOST_FINDINGS] + more + closing),
        "proven" if proven else "observed",
        [finding.reduction for finding in findings if finding.reduction],
        findings,
        sampled,
        None if any(finding.blocks for finding in needs) else needs,
    )
