"""A whole program's facts. They come from a build of its own, so they are always those of today's source."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from portcast.errors import InputError
from portcast.port.facts.code import Function, Unit
from portcast.profiler.gcc.builds import build_with_plugin
from portcast.profiler.gcc.preprocessed import source_files
from portcast.profiler.profile import SourceFile
from portcast.running.scratch import scratch_for

PLUGIN = Path(__file__).parent / "survey/plugin.cc"


@dataclass
class Survey:
    units: list[Unit]
    sources: list[SourceFile]
    texts: dict[str, bytes]  # of each file as it was compiled, which may be one that the build made
    rejected_models: set[str]  # whose pragmas the build does not know, and takes for errors


def survey(source: Path, build: str, say: Callable[[str], None] = lambda _: None) -> Survey:
    if not build:
        raise InputError("the profile does not say how the program is built: profile the program again")
    with scratch_for(source, build, say) as scratch:
        say("Building (for the compiler's facts).")
        interceptor, built = build_with_plugin(build, scratch, PLUGIN)
        files = interceptor.facts.glob("*.survey")
        finished = (one for one in files if b'\n{"folder"' in b"\n" + one.read_bytes())
        units = sorted((Unit(one, scratch.work) for one in finished), key=lambda one: one.file)
        sources, texts = source_files(interceptor.preprocessed, scratch.work, scratch.work)
        return Survey(units, sources, texts, {one["model"] for one in built.noted("rejects pragmas")})


class Linker:
    """Finds the function behind a symbol. A build may make several programs, which then share names."""

    def __init__(self, units: Iterable[Unit], files_that_ran: Collection[str]) -> None:
        self.units, self._ran = list(units), files_that_ran
        found: dict[str, list[Function]] = defaultdict(list)
        for unit in self.units:
            for name in (*unit.functions, *unit.aliases):
                if (one := unit.functions.get(unit.aliases.get(name, name))) and one.is_public:
                    found[name].append(one)
        self._public = {name: max(some, key=self._has_run) for name, some in found.items()}

    def _has_run(self, function: Function) -> bool:
        return function.place.file in self._ran

    def find(self, symbol: str, unit: Unit) -> Function | None:
        own = unit.functions.get(unit.aliases.get(symbol, symbol))
        return own if own and not own.is_inline else self._public.get(symbol, own)

    @property
    def main(self) -> Function | None:
        return self._public.get("main")

    @property
    def initialisers(self) -> list[Function]:
        return [one for unit in self.units for one in unit.functions.values() if one.runs_first]
