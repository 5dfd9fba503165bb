"""Knows each command's page by its title (see templates/), so that `--html` replaces nothing else."""

import re

from portcast.outputs import OutputKind

_MOST_BYTES = 256_000_000


def _objection(content: bytes) -> str:
    return "" if content.rstrip().endswith(b"</html>") else "does not end as portcast's pages do"


def _page(name: str, title: bytes) -> OutputKind:
    opening = rb'<!doctype html>\n<html lang="en">\n<head>\n(<meta [^\n]*\n)*<title>' + title
    return OutputKind(name, re.compile(opening), _MOST_BYTES, _objection)


ADVICE_PAGE = _page("a page of advice", b"portcast advice: ")
FIT_PAGE = _page("a page of a fit", b"portcast fit: ")
