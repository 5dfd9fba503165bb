"""Fortran's functions that give an array. A kernel calls a twin of each, which fills a work array."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count, pairwise

from portcast.port.facts.code import Function
from portcast.port.facts.types import Type
from portcast.port.flow.code import Code, Listing
from portcast.port.flow.results import gives_an_array, result_name
from portcast.port.kernel.array_syntax import behind
from portcast.port.kernel.body import Body
from portcast.port.refusal import RefusalError
from portcast.port.source.statements import Tokens, bracketed, split, words

BY_HAND = "Make it a subroutine that fills an array of the caller's."


@dataclass(eq=False)
class ArrayFunction:
    listing: Listing
    twin: str  # the name of the subroutine
    module: str  # empty for an internal procedure
    result: str
    element: Type
    shape: list[Tokens]  # of the result, as it is declared
    dummies: dict[str, tuple[str, bool]]  # each with its type, and whether it is an array

    @property
    def function(self) -> Function:
        return self.listing.function

    @property
    def rank(self) -> int:
        return len(self.shape)

    def bounds(self, actuals: Mapping[str, str]) -> str:
        """Those of the result, in a caller's words."""
        return ", ".join(self._bound(one, actuals) for one in self.shape)

    def _bound(self, tokens: Tokens, actuals: Mapping[str, str]) -> str:
        said = []
        for at, token in enumerate(tokens):
            before, after = words(tokens[max(0, at - 2) : at]), words(tokens[at + 1 : at + 2])
            is_array = self.dummies.get(token.text, ("", False))[1]
            if token.text in actuals and not is_array and after not in ("%", "="):
                text = actuals[token.text]
                said.append(text if text.isidentifier() else f"({text})")
            elif (
                token.text in actuals
                and before == "size("
                and after in (",", ")")
                and self._has_any_shape(token.text)
            ):
                said.append(actuals[token.text])
            elif not token.is_name or (token.text, after) in (
                ("size", "("),
                ("max", "("),
                ("min", "("),
                ("dim", "="),
            ):
                said.append(token.text + (" " if token.text == "," else ""))
            else:
                raise RefusalError(
                    f"the shape of `{self.function.name}` depends on `{token.text}`, unknown to its caller",
                    BY_HAND,
                )
        return "".join(said)

    def _has_any_shape(self, dummy: str) -> bool:
        return {one[-1].text for one in _declared_shape(self.listing, dummy)} == {":"}


def called_in(body: Body) -> dict[str, ArrayFunction]:
    """By the names that the statement gives them. A `use` or an interface may have renamed one."""
    code, tokens = body.code, body.statement.tokens
    callees = (
        it for one in body.events if one.kind == "call" for it in code.pointers.callees(body.function, one)
    )
    called = Counter(filter(gives_an_array, callees))
    named = Counter(one.text for one, following in pairwise(tokens) if following.text == "(")
    found = {}
    for function, times in called.items():
        names = [one for one in (function.name, *_other_names(body.listing, function)) if one in named]
        if len(names) != 1 or named[names[0]] != times or names[0] in found or body.scope.type_of(names[0]):
            raise RefusalError(f"it calls `{function.name}`, which gives an array, by another name", BY_HAND)
        found[names[0]] = code.shared(array_function, function)
    return found


def _other_names(listing: Listing, function: Function) -> set[str]:
    tokens = listing.source.parsed.tokens
    triples = zip(tokens, tokens[1:], tokens[2:], strict=False)
    return {new.text for new, mark, old in triples if (mark.text, old.text) == ("=>", function.name)}


def array_function(code: Code, function: Function) -> ArrayFunction:
    listing, said = code.listing(function), f"`{function.name}`, which gives an array,"
    head = listing.root.head
    texts = [one.text for one in head]
    module = function.symbol.partition("_MOD_")[0].removeprefix("__") if "_MOD_" in function.symbol else ""
    is_external = function.symbol == f"{function.name}_"
    if (
        "function" not in texts
        or "module" in texts
        or "." in module
        or is_external
        or listing.root.tokens[-1].text == "contains"
    ):
        raise RefusalError(f"{said} is external or in a submodule, or has procedures of its own", BY_HAND)
    names, result = (
        [one.text for one in bracketed(head, texts.index("function") + 2)[::2]],
        result_name(listing),
    )
    shape, element = _declared_shape(listing, result), behind(function.parameters[0].type).target
    if not shape or any(one[-1].text == ":" for one in shape) or not element.is_number:
        raise RefusalError(f"{said} does not declare its shape, or gives no numbers", BY_HAND)
    dummies = {}
    for name, variable in zip(names, function.parameters[1:], strict=False):
        kind = behind(variable.type)
        is_array = kind.kind in ("array", "descriptor")
        own = kind.target if is_array else kind
        if (
            variable.is_optional
            or kind.is_allocatable
            or not own.is_number
            or "pointer" in listing.root.names
        ):
            raise RefusalError(f"{said} has `{name}`, which is optional or not plain numbers", BY_HAND)
        dummies[name] = own.name, is_array
    stem = f"{function.name[:40]}_on_device"
    texts_of_all = [one.lower() for one in code.sources.texts.values()]
    options = (stem + str(number) * (number > 1) for number in count(1))
    twin = next(one for one in options if not any(one.encode() in text for text in texts_of_all))
    return ArrayFunction(listing, twin, module, result, element, shape, dummies)


def _declared_shape(listing: Listing, name: str) -> list[Tokens]:
    """From a declaration with `::`. Empty if there is none."""
    for statement in (one for one in listing.root.children if one.kind == "declaration"):
        if len(halves := split(statement.tokens, "::")) == 2:
            attributes = [one for one in split(halves[0], ",") if one[0].text == "dimension"]
            for entity in (one for one in split(halves[1], ",") if one[0].text == name):
                shaped = [one for one in (entity, *attributes) if words(one[1:2]) == "("]
                return split(bracketed(shaped[0], 1), ",") if shaped else []
    return []
