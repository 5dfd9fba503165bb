"""Plain words for the tables' names of hardware, and for who took a timing."""

from collections.abc import Collection, Iterable, Mapping

from portcast.datasets.registry import datasets

AUTHORS = "Measured by portcast's authors"
HERE = "Measured here"
# A published device need not be the model that has the same name in resources/devices/.
PUBLISHED_DEVICES = {
    "gtx970": "GTX 970",
    "gtx980": "GTX 980",
    "h100": "H100",
    "hd7970": "Radeon HD 7970",
    "i7-3820": "Core i7-3820",
    "k20c": "Tesla K20",
    "k40c": "Tesla K40",
    "knl": "Xeon Phi 7210",
    "mi300a": "MI300A",
    "p100": "P100",
    "titanx": "Titan X",
    "v100": "V100",
    "xeon_es-2697v2": "Xeon E5-2697 v2",
}
_HOSTS = {"serial": "one CPU core", "openmp": "all CPU cores"}


class PlainNames:
    """A platform is a device, followed by `@` and its machine if the store has it from several."""

    def __init__(
        self, timed: Iterable[tuple[str, str, str]], titles: Mapping[str, str], shipped: Collection[str]
    ) -> None:
        """`timed` has each device, machine and CPU of the store, and `shipped` the authors' machines."""
        self._timed, self._titles, self._shipped = list(timed), titles, shipped

    def hardware(self, platform: str, *, published: bool) -> str:
        device = platform.partition("@")[0]
        return (PUBLISHED_DEVICES if published else {**self._titles, **_HOSTS}).get(device, device)

    def measurer(self, machine: str) -> str:
        return AUTHORS if machine in self._shipped else f"{HERE}, on {machine}"

    def origin(self, platforms: Iterable[str], published: Iterable[str] = ()) -> str:
        """Who timed these platforms. `published` names data sets; with none, the store has the timings."""
        if credits := [datasets()[name].credit for name in published]:
            return "Published by " + "; ".join(dict.fromkeys(credits))
        machines = (machine for platform in platforms for machine in self._machines(platform))
        return ". ".join(dict.fromkeys(map(self.measurer, machines))) or HERE

    def _machines(self, platform: str) -> list[str]:
        device, _, host = platform.partition("@")
        own = ((machine, cpu) for name, machine, cpu in self._timed if name == device)
        found = [machine for machine, cpu in own if host in ("", machine, f"{machine} {cpu}")]
        return found or ([host] if host else [])
