"""The parts of Fortran's `where` statements and constructs, and the intrinsics that reduce an array."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from portcast.port.source.statements import Statement, Tokens, bracketed, closing, outer

_REDUCE = re.compile(r"any|all|count|sum|product|dot_product|(max|min)(val|loc)|findloc|norm2|parity")
_INQUIRE = re.compile(r"size|[lu]bound|shape|kind|huge|tiny|epsilon|allocated")


@dataclass
class WhereConstruct:
    """Each arm has its mask, which is empty after a plain `elsewhere`."""

    arms: list[tuple[Tokens, list["WhereConstruct | Tokens"]]]  # the tokens are an assignment's


def has_a_reduction(tokens: Tokens) -> bool:
    return any(_REDUCE.fullmatch(one.text) and following.text == "(" for one, following in pairwise(tokens))


def outside_reductions(tokens: Tokens) -> Tokens:
    """Without the arguments whose shape is not that of the expression, as in `sum(a)` and `size(a)`."""
    hidden = {
        token
        for at, (one, following) in enumerate(pairwise(tokens))
        if following.text == "(" and (_REDUCE.fullmatch(one.text) or _INQUIRE.fullmatch(one.text))
        for token in bracketed(tokens, at + 1)
    }
    return [one for one in tokens if one not in hidden]


def is_where(statement: Statement) -> bool:
    head = statement.head
    if statement.keyword != "where" or len(head) < 4 or statement.kind not in ("block", "simple"):
        return False
    return statement.kind == "block" or any(one.is_name for one in head[closing(head, 1) + 1 :][:1])


def outermost_mask(statement: Statement) -> Statement:
    """The `where` or `forall` that it is a part of, or else itself."""
    around = [one for one in statement.around() if one.keyword in ("where", "forall") and one.parent]
    return around[-1] if around else statement


def parts_of(statement: Statement) -> WhereConstruct | Tokens:
    if not is_where(statement):
        return statement.tokens
    head = statement.head
    opening = [one.text for one in head].index("(")
    if statement.kind == "simple":
        return WhereConstruct([(bracketed(head, opening), [head[closing(head, opening) + 1 :]])])
    inner = {token for one in statement.children for token in one.tokens}
    own = [one for one in statement.tokens[len(head) :] if one not in inner]
    masks = [bracketed(head, opening)]
    for at in outer(own):
        if own[at].text == "elsewhere" or (at and (own[at - 1].text, own[at].text) == ("else", "where")):
            masks.append(bracketed(own, at + 1) if own[at + 1].text == "(" else ())
    return WhereConstruct(
        [(mask, list(map(parts_of, arm))) for mask, arm in zip(masks, statement.arms, strict=True)]
    )


def pieces_of(parts: WhereConstruct | Tokens) -> Iterator[tuple[Tokens, bool]]:
    """Its assignments and its masks, each with whether it is a mask."""
    if not isinstance(parts, WhereConstruct):
        yield parts, False
        return
    for mask, inner in parts.arms:
        yield mask, True
        yield from (piece for one in inner for piece in pieces_of(one))
