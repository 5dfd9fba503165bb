"""Every copy that a patch makes in the profiled run."""

from collections.abc import Iterator, Sequence

from portcast.advice.transfers.coherence import DEVICE, HOST, Copy
from portcast.port.data.plan import DataPlan, Region
from portcast.port.data.prices import WORD_BYTES, RegionPrices
from portcast.port.kernel.chains import moved_tables
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.observed import Observed


def result_copies(kernel: PortedLoop, observed: Observed) -> Iterator[Copy]:
    """Those of its reductions and flags."""
    runs, place = observed.runs(kernel.listing, kernel.statement), kernel.listing.where(kernel.statement)
    roles = [one.roles for one in kernel.launches if one.level != "lanes"]
    count = sum(
        len(one.reductions) + len(one.sums) + len(one.flags) + sum(len(it.members) for it in one.struct_sums)
        for one in roles
    )
    count += bool(kernel.failures) + sum(
        one.reduction is not None for some in kernel.expansions.values() for one in some
    )
    yield from (Copy(to, runs * count, runs * count * WORD_BYTES, place) for to in (DEVICE, HOST) if count)


def _of_tables(region: Region, prices: RegionPrices) -> Iterator[Copy]:
    """A pointer crosses as it is attached, and again as it is detached. In Fortran two descriptors do so."""
    rows = {one for array in region.arrays for one in array.chain if one.table}
    results = {it.text: prices.pieces(one) for one in rows if one.table for it in one.table.results}
    if count := region.runs * sum(results.values()):
        yield Copy(HOST, count, count * WORD_BYTES, region.listing.where(region.span[0]))
    pointers = ((1 + (one.has_end or bool(one.named.descriptor))) * prices.pieces(one) for one in rows)
    if count := 2 * region.runs * sum(pointers):
        yield Copy(DEVICE, count, count * WORD_BYTES, region.listing.where(region.span[0]))


def array_copies(plan: DataPlan, kernels: Sequence[PortedLoop]) -> Iterator[Copy]:
    prices = plan.prices
    assert prices
    entered = set()
    for region in plan.regions:
        place = region.listing.where(region.span[0])
        for array, ways in region.arrays.items():
            runs = int(array.blocks not in entered) if region.is_lasting else region.runs
            entered.update([array.blocks] if region.is_lasting else [])
            for to in (
                to
                for to, is_copied in zip((DEVICE, HOST), ways, strict=True)
                if is_copied and not (region.is_lasting and to == HOST)
            ):
                yield Copy(to, runs * prices.pieces(array), runs * prices.of_array(array), place)
        yield from _of_tables(region, prices)
    for update in plan.updates:
        runs = prices.runs(update.listing, update.span[0])
        for to in ([HOST] if update.fetches else []) + ([DEVICE] if update.sends else []):
            yield Copy(
                to,
                runs * prices.pieces(update.array),
                runs * prices.of_array(update.array),
                update.listing.where(update.span[0]),
            )
    for kernel in kernels:
        links = [one.link for one in kernel.handles if one.link and one.link.kind == "member"]
        if count := 2 * sum(1 + one.has_end for one in links) * prices.runs(kernel.listing, kernel.statement):
            yield Copy(DEVICE, count, count * WORD_BYTES, kernel.listing.where(kernel.statement))
        for table in (plan.extents[one] for one in moved_tables(kernel)):
            count = 2 * prices.runs(kernel.listing, kernel.statement)
            yield Copy(
                DEVICE,
                count,
                count * prices.of_array(table) if table else 0,
                kernel.listing.where(kernel.statement),
            )
        runs = prices.runs(kernel.listing, kernel.statement) * max(
            1, sum(one.level != "lanes" for one in kernel.launches)
        )
        for handle in (one for one in kernel.handles if one in plan.unheld):
            if extent := plan.extents[handle]:
                count = runs * (1 if handle in plan.synchronised else plan.copied_shares.get(handle, 1))
                for to in [DEVICE] + ([HOST] if handle.is_written else []):
                    yield Copy(
                        to, count, count * prices.of_array(extent), kernel.listing.where(kernel.statement)
                    )
