"""Makes each recorded call of BLAS, LAPACK or FFTW a node of the loop tree."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from portcast.profiler.analysis.trace import Allocation
from portcast.profiler.analysis.tree import Called, Executed, Node, Scope
from portcast.profiler.calls import fftw
from portcast.profiler.calls.catalogue import recipes
from portcast.profiler.calls.recipes import Recipe
from portcast.profiler.profile import Call, Operand, Shape
from portcast.profiler.profile.routines import LETTER, Routine, routines

MOST_SHAPES = 16
_NOT_SIZES = ("computes", "beta")


@dataclass(eq=False, kw_only=True)
class CallNode(Node):
    called: Called
    routine: Routine
    shapes: list[Shape]

    @cached_property
    def flops(self) -> float:
        return sum(shape.calls * shape.flops for shape in self.shapes)

    @cached_property
    def operations(self) -> Counter[str]:
        width, half = "fp64" if self.routine.is_fp64 else "fp32", round(self.flops / 2)
        return super().operations + Counter({f"{width}_add": half, f"{width}_mul": half})

    def record(self, array_ids: Mapping[Allocation, int]) -> Call:
        ordered = sorted(self.shapes, key=lambda shape: (shape.flops, shape.bytes))
        size = -(-len(ordered) // MOST_SHAPES)
        return Call(
            routine=self.routine.name,
            symbol=self.called.call.symbol,
            sizes=_mean(ordered).sizes,
            shapes=[_mean(ordered[start : start + size]) for start in range(0, len(ordered), size)],
            distinct_shapes=len(ordered),
            operands=list(self._operands(array_ids)),
        )

    def _operands(self, array_ids: Mapping[Allocation, int]) -> Iterator[Operand]:
        uses, sites = recipes()[self.called.call.symbol].uses, _operand_sites(self.called)
        for role in self.routine.inputs | self.routine.outputs:
            found = [(use, site) for use, site in zip(uses, sites, strict=True) if use.role == role]
            read, written = (
                round(sum(site.total_bytes for use, site in found if use.writes == writes) / self.invocations)
                for writes in (False, True)
            )
            arrays = {array for _, site in found for array in site.arrays}
            use, site = found[0]
            yield Operand(
                role=role,
                argument=use.argument,
                name=site.site.name,
                arrays=sorted(array_ids[array] for array in arrays if array in array_ids),
                bytes_in=read,
                bytes_out=written,
            )


def _mean(shapes: list[Shape]) -> Shape:
    calls = sum(shape.calls for shape in shapes)
    return Shape(
        sizes={
            name: round(sum(one.calls * one.sizes[name] for one in shapes) / calls)
            for name in shapes[0].sizes
        },
        options=max(shapes, key=lambda shape: shape.calls).options,
        calls=calls,
        flops=sum(shape.calls * shape.flops for shape in shapes) / calls,
        bytes=sum(shape.calls * shape.bytes for shape in shapes) / calls,
    )


def _operand_sites(called: Called) -> list[Executed]:
    sites = called.context.function.code[called.call.loop].sites
    return [Executed(called.context, site) for site in sites if site.operand_of == called.call.index]


def recipe_of(called: Called) -> Recipe | None:
    """None unless the runtime recorded this call."""
    return recipes()[called.call.symbol] if called.call.index in called.context.shapes else None


def _shapes(called: Called, recipe: Recipe) -> dict[str, list[Shape]] | None:
    """By routine. None if a call cannot be described, because the making of its plan was not recorded."""
    calls: Counter[tuple[int, ...]] = Counter()
    for one in called.context.shapes[called.call.index]:
        calls[one.kept] += one.calls
    found: dict[str, list[Shape]] = {}
    for kept, times in calls.items():
        values = dict(zip(recipe.kept, kept, strict=False))
        if values.get("points") == 0:
            return None
        if recipe.kind == "T":
            transform, sizes, options = fftw.described(values)
            name = f"{recipe.routine}_{transform}"
        else:
            name = recipe.routine
            options = {key: chr(value % 128) for key, value in values.items() if LETTER.fullmatch(key)}
            sizes = {
                key: max(0, value) for key, value in values.items() if key not in (*options, *_NOT_SIZES)
            }
        routine, known = routines()[name], values | sizes | options
        if values.get("computes", 1) and (moved := routine.operand_bytes(known)):
            shape = Shape(sizes=sizes, options=options, calls=times, flops=routine.flops(known), bytes=moved)
            found.setdefault(name, []).append(shape)
    return found


def _split_off(scope: Scope, called: Called, shapes: dict[str, list[Shape]]) -> None:
    """The call's sites say exactly what it did, so it is no longer opaque."""
    scope.calls.remove(called)
    own = [one for one in _operand_sites(called) if one.total_bytes]
    gone = {*own} if shapes else set()  # a query for the size of a workspace stays the loop's own code
    scope.sites = [
        one
        for one in scope.sites
        if one not in gone and not (one.context is called.context and one.site.call == called.call.index)
    ]
    if shapes:
        # A wrapper may run plans of several kinds. They are forecast alike, and the busiest gives the name.
        name = max(shapes, key=lambda name: sum(shape.calls * shape.flops for shape in shapes[name]))
        every = [shape for group in shapes.values() for shape in group]
        node = CallNode(
            scope,
            sites=own,
            context=called.context,
            place=called.call.place,
            invocations=round(sum(shape.calls for shape in every)),
            iterations=sum(one.words for one in own),
            called=called,
            routine=routines()[name],
            shapes=every,
        )
        scope.children = sorted([*scope.children, node], key=lambda child: child.order)


def split_off_calls(program: Scope) -> None:
    for scope in list(program.walk()):
        scope.sites = [one for one in scope.sites if one.site.operand_of is None or one.total_bytes]
        for called in [called for called in scope.calls if called.is_opaque]:
            recipe = recipe_of(called)
            if recipe and recipe.kind in "LT" and (shapes := _shapes(called, recipe)) is not None:
                _split_off(scope, called, shapes)


def calls_within(scope: Scope) -> list[CallNode]:
    return [node for node in scope.walk() if isinstance(node, CallNode)]
