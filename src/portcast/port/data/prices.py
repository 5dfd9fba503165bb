"""How large each block is and how often a statement ran, and so what a copy there costs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from portcast.advice.transfers.coherence import DEVICE, Copy
from portcast.port.data.arrays import MappedArray
from portcast.port.data.blocks import Block, Blocks, Memory
from portcast.port.flow.code import Listing
from portcast.port.kernel.kernel import Handle, PortedLoop
from portcast.port.kernel.verdicts import stem
from portcast.port.observed import Observed, where
from portcast.port.source.statements import Statement
from portcast.profiler.profile import Nest

SELDOM = 0.01  # the runs that a statement counts for if the profile never saw it run
WORD_BYTES = 8


class RegionPrices:
    def __init__(
        self,
        memory: Memory,
        kernels: Sequence[PortedLoop],
        observed: Observed,
        seconds: Callable[[Copy], float],
    ) -> None:
        self._memory, self._observed, self._seconds = memory, observed, seconds
        self._tables: dict[Block, float] = {}
        self._sizes = {one.id: one.size_bytes for one in observed.profile.arrays}
        self._arrays: dict[Block, set[int]] = defaultdict(set)
        guessed: dict[Block, set[int]] = defaultdict(set)
        nests = defaultdict(list)
        for nest in observed.profile.nests:
            nests[where(nest)].append(nest)
        for kernel in kernels:
            own = [
                nest
                for place in observed.places(kernel.listing, kernel.statement)
                for nest in nests.get(place, ())
            ]
            named = {one: _named(own, one) for one in kernel.handles}
            others = {use.array for nest in own for use in nest.arrays}.difference(*named.values())
            self._note_tables(named, others)
            for handle, arrays in named.items():
                blocks = memory.of(handle.cells)
                for block in blocks:
                    (self._arrays if arrays and len(blocks) == 1 else guessed)[block] |= arrays or others
        self._arrays = guessed | self._arrays
        read = {
            use.array
            for nest in observed.profile.nests
            if nest.parent is None
            for use in nest.arrays
            if use.bytes_in
        }
        self._scratch = {block for block, arrays in self._arrays.items() if arrays and not arrays & read}

    def _note_tables(self, named: dict[Handle, set[int]], others: set[int]) -> None:
        """The profile gives a table no name, or that of its rows. Each level is larger than the last."""
        for rows in (one for one in named if one.link and one.link.kind != "member"):
            alike = sorted(
                (one for one in named if _stem(one) == _stem(rows)), key=lambda one: len(one.path.steps)
            )
            tables = [one for one in alike if one.named.type.innermost.pointer_offsets and one is not rows]
            for table, size in zip(
                tables, sorted({self._sizes[one] for one in named[rows] | others}), strict=False
            ):
                self._tables |= dict.fromkeys(self._memory.of(table.cells), size)

    def blocks_of(self, handle: Handle) -> Blocks:
        return self._memory.of(handle.cells)

    def is_scratch(self, block: Block) -> bool:
        """Whether the profile saw each element written before it was read."""
        return block in self._scratch

    def bytes(self, blocks: Iterable[Block]) -> float:
        return max(map(self._bytes, blocks), default=WORD_BYTES)

    def _bytes(self, block: Block) -> float:
        declared: float = min(block.size, block.object.variable.type.bytes) if block.object.variable else 0
        declared = declared or self._tables.get(block, 0)
        return declared or max([WORD_BYTES, *(self._sizes[one] for one in self._arrays.get(block, ()))])

    def of_array(self, array: MappedArray) -> float:
        if (
            not array.named.is_pointer
            and not array.named.descriptor
            and array.named.type.bytes
            and not array.length
            and not array.subscripts
        ):
            return array.named.type.bytes
        if array.bytes or array.length == "1":
            return array.bytes or array.named.type.bytes
        return self.bytes(array.blocks) / (1 if array.table else self._rows_beside(array))

    def _rows_beside(self, row: MappedArray) -> float:
        """How many rows its block has. Each takes a pointer in its table, or a vector's three."""
        tables = self._memory.of(one for block in row.blocks for one in self._memory.tables.get(block, ()))
        return max(1, self.bytes(tables) / (WORD_BYTES * (3 if row.named.container else 1)))

    def pieces(self, array: MappedArray) -> float:
        """The copies that it takes: one for each of its rows."""
        return max(1, self.of_array(array.table) / array.table.element.bytes) if array.table else 1

    def copying(self, runs: float, array: MappedArray) -> float:
        pieces = self.pieces(array)
        return self.seconds(max(SELDOM, runs) * pieces, self.of_array(array) / pieces)

    def runs(self, listing: Listing, statement: Statement) -> float:
        return self._observed.runs(listing, statement)

    def busiest(self, listing: Listing, span: Sequence[Statement]) -> float:
        """How often the innermost code of these statements ran."""
        return max(self.runs(listing, one) for top in span for one in top.walk())

    def seconds(self, runs: float, size: float) -> float:
        return self._seconds(Copy(DEVICE, max(SELDOM, runs), max(SELDOM, runs) * size, ""))


def _stem(handle: Handle) -> str:
    return stem(handle.named.container or handle.named.text).lower()


def _named(nests: Sequence[Nest], handle: Handle) -> set[int]:
    name = _stem(handle)
    return {
        array
        for nest in nests
        for one in nest.sections
        if stem(one.name).lower() == name
        for array in one.arrays
    }
