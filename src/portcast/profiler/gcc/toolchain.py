"""Compiles the plugin, the runtime and the sampler, once for each GCC, into the user's cache."""

import fcntl
import hashlib
import shutil
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from portcast.errors import PortcastError
from portcast.running.native import cache_folder

SOURCES = Path(__file__).resolve().parents[1]
OLDEST_GCC = 12
# Each library, with the patterns of the files that it is made from.
LIBRARIES = {
    "portcast.so": ["gcc/plugin/*", "runtime/layout.h"],
    "libportcast.so": ["runtime/*", "sampler/leaving.h", "../running/preloaded/*.h"],
    "sampler.so": ["sampler/*", "runtime/peak.h", "../running/preloaded/*.h"],
}


@cache
def _digest(folder: Path, *patterns: str) -> str:
    files = sorted(path for pattern in patterns for path in folder.glob(pattern))
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()


def _plugin_digest(main: Path) -> str:
    return _digest(main.parents[1], "*/*.h", "*/*.cc") + _digest(SOURCES, "gcc/plugin/gcc.h")


def _c_files(folder: str) -> list[object]:
    """g++ forgets `-x c` after each file."""
    return [word for path in sorted((SOURCES / folder).glob("*.c")) for word in ("-x", "c", path)]


@dataclass(frozen=True)
class Gcc:
    """One GCC: the folder of its compilers proper, and a driver that runs them."""

    folder: str
    driver: str

    @classmethod
    def behind(cls, driver: str) -> "Gcc":
        proper = subprocess.check_output([driver, "-print-prog-name=collect2"], text=True).strip()
        return cls(str(Path(proper).resolve().parent), driver)

    def _ask(self, question: str) -> str:
        return subprocess.check_output([self.driver, question], text=True).strip()

    @cached_property
    def version(self) -> str:
        return self._ask("-dumpfullversion")

    def binutil(self, name: str) -> str:
        """The path of a program such as addr2line. Conda's carry their target as a prefix."""
        beside = Path(self.driver).parent / f"{self._ask('-dumpmachine')}-{name}"
        if found := shutil.which(beside) or shutil.which(name):
            return str(found)
        raise PortcastError(f"{name} is missing. Install binutils.")

    def tools(self, say: Callable[[str], None]) -> list[Path]:
        """The LIBRARIES, compiled for this compiler. Its warnings are in a file `log` beside each."""
        c_library = ["-O2", "-fvisibility=hidden"]
        recipes: dict[str, list[object]] = {
            "portcast.so": self._plugin_recipe(SOURCES / "gcc/plugin/plugin.cc"),
            "libportcast.so": [*c_library, "-flto", *_c_files("runtime"), "-pthread", "-ldl"],
            "sampler.so": [*c_library, *_c_files("sampler"), "-pthread", "-lrt", "-ldl"],
        }
        return [
            self._library(name, _digest(SOURCES, *LIBRARIES[name]), recipes[name], say) for name in LIBRARIES
        ]

    def plugin(self, main: Path, say: Callable[[str], None]) -> Path:
        """Another plugin than the profiler's, named after its folder. Its headers are in or beside that."""
        return self._library(f"{main.parent.name}.so", _plugin_digest(main), self._plugin_recipe(main), say)

    def has_plugin(self, main: Path) -> bool:
        return (self._home(_plugin_digest(main)) / "complete").exists()

    def _plugin_recipe(self, main: Path) -> list[object]:
        beside = Path(self.driver).resolve().parents[1] / "include"  # where conda keeps gmp.h
        headers = ["-isystem", self._plugin_headers(), "-idirafter", beside]
        return ["-x", "c++", "-std=c++17", "-O1", "-fno-rtti", *headers, main, "-lstdc++"]

    def _home(self, digest: str) -> Path:
        identity = f"{self.folder} {Path(self.folder).stat().st_mtime_ns} {digest}"
        return cache_folder() / f"gcc-{self.version}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"

    def _library(self, name: str, digest: str, recipe: list[object], say: Callable[[str], None]) -> Path:
        folder = self._home(digest)
        if (folder / "complete").exists():
            return folder / name
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / "lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / "complete").exists():
                say(f"Compiling portcast's {name} for GCC {self.version} (once).")
                self._compile(folder / name, recipe)
                (folder / "complete").touch()
        return folder / name

    def _plugin_headers(self) -> Path:
        major = int(self.version.split(".")[0])
        if major < OLDEST_GCC:
            raise PortcastError(
                f"{self.driver} is GCC {self.version}; portcast needs GCC {OLDEST_GCC} or newer."
            )
        headers = Path(self._ask("-print-file-name=plugin")) / "include"
        if not (headers / "gcc-plugin.h").exists():
            raise PortcastError(
                f"the plugin headers of GCC {self.version} are missing. Install gcc-{major}-plugin-dev and "
                f"g++-{major} (Debian, Ubuntu) or gcc-plugin-devel (Fedora, RHEL), or use conda-forge's GCC."
            )
        return headers

    def _compile(self, library: Path, recipe: list[object]) -> None:
        command = [self.driver, "-shared", "-fPIC", "-Wall", "-Wextra", *recipe, "-o", library]
        result = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
        library.with_name("log").write_text(result.stderr)
        if result.returncode:
            raise PortcastError(
                f"GCC {self.version} could not compile portcast's {library.name}. It needs g++ of the "
                f"same version, and GMP's headers.\n{result.stderr[-2000:]}"
            )
