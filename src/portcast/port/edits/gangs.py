"""GCC's form of OpenACC for NVIDIA's cards, which gives a reduction few and wide gangs."""

from collections.abc import Iterable

from portcast.port.edits import directives
from portcast.port.edits.drafts import added_code, clauses_of, words_of
from portcast.port.edits.editor import Editor
from portcast.port.kernel.kernel import PortedLoop
from portcast.port.patch import Draft

# Each gang adds its part in a loop that compares and swaps, and all of them contend. With the thousands of
# gangs that GCC starts by itself, that takes milliseconds.
GANGS, VECTOR_LENGTH = 512, 128
_CONSTRUCTS = ("parallel loop gang vector", "parallel loop gang")


def limit_gangs(editor: Editor, draft: Draft, kernels: Iterable[PortedLoop]) -> None:
    for _, directive in added_code(draft, kernels):
        said = words_of(draft, directive)
        construct = next(filter(said.startswith, _CONSTRUCTS), None)
        if construct and "reduction" in directive.names:
            words = [construct, f"num_gangs({GANGS})", f"vector_length({VECTOR_LENGTH})"]
            words += clauses_of(said.removeprefix(construct))
            lines = directives.lay_out("openacc", draft.form, draft.indent(directive.first_line), words)
            editor.remove(directive)
            editor.before_line(directive.last_line + 1, lines)
