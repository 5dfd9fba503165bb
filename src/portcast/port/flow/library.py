"""What a call does when the program has no source for its function."""

import re

from portcast.port.facts.code import Event, ValueNode
from portcast.port.libraries.interfaces import Transform, interface_of

_UNITS = {"fftwf_alloc_real": 4, "fftwf_alloc_complex": 8, "fftw_alloc_real": 8, "fftw_alloc_complex": 16}
# The arguments whose product is the size. Those of C++ are `operator new` and `operator new[]`.
_ALLOCATORS = {
    **dict.fromkeys(["malloc", "valloc", "alloca", "alloca_with_align", "alloca_with_align_and_max"], (0,)),
    **dict.fromkeys(["fftw_malloc", "fftwf_malloc", "mkl_malloc", "MKL_malloc", *_UNITS], (0,)),
    **dict.fromkeys(["realloc", "aligned_alloc", "memalign", "mmap", "mmap64"], (1,)),
    "calloc": (0, 1),
    "posix_memalign": (2,),
}
_OF_MALLOC = ("malloc", "calloc", "realloc", "aligned_alloc", "memalign", "posix_memalign", "valloc")
_FREES = re.compile(r"(fftwf?_|mkl_|MKL_)?free|realloc|munmap|_Zd[la]Pv.*")
_MATHS = re.compile(
    r"(c?(a?(sin|cos|tan)h?|exp|log|pow|sqrt)|sincos|cexpi|atan2|exp2|exp10|expm1|log2|log10|log1p|powi|cbrt"
    r"|hypot|erfc?|tgamma|[cf]abs|carg|conj|creal|cimag|fmin|fmax|fmod|fdim|fma|remainder|copysign|floor|ceil"
    r"|trunc|(l|ll|i)?round|(l|ll|i)?rint|nearbyint|[li](floor|ceil)|ldexp|scalbn|frexp|modf|inf|nan|huge_val"
    r"|signbit|isnan|isinf|isinf_sign|isfinite|isnormal)f?|l{0,2}abs|expect|unreachable|assume_aligned|prefetch"
    r"|popcountl{0,2}|c[lt]zl{0,2}|constant_p|is_constant_evaluated|_gfortran_pow_\w+|_gfortran_ishftc\d"
)
_ENDS = re.compile(
    r"(quick_|_)?exit|_Exit|abort|__assert_fail|_gfortran_((error_)?stop_\w+|exit_i\d|abort)|(?i:p?mpi_abort(_f08)?_?)"
)
COPIES = ("memcpy", "memmove")
PACKING = ("_gfortran_internal_pack", "_gfortran_internal_unpack")
# These libraries keep no array that they are given. Neither do those without a prefix: C's own, and BLAS.
_FORGETFUL = re.compile(r"(?i)|nc|nf|nf90|h5\w*|cblas|lapacke|omp|acc|clock|posix|sched|mkl|gsl")
_FFTW = re.compile(r"fftwf?|[ds]fftw")
_FFTW_SETTINGS = re.compile(r"threads|wisdom|cleanup|timelimit|thread_safe|print_plan|cost|flops")
_MPI_KEEPS = re.compile(r"(?i)p?mpi_(i(?!nit|nfo|probe)\w+|\w+_init_?(f08_?)?$|win_create\w*)")
_MPI_FINISHES = re.compile(r"(?i)p?mpi_(wait|test|start|win_|put|get_?$)")
_MPI_SENDS = re.compile(r"(?i)p?mpi_(i?[bsr]?send|sendrecv(?!_replace))")


def name_of(call: Event) -> str:
    return call.symbol.removeprefix("__builtin_")


def size_arguments(call: Event) -> tuple[int, ...]:
    """Empty unless it allocates. Placement `new` is the program's own inline code."""
    return (0,) if re.match(r"_Zn[wa]m", call.symbol) else _ALLOCATORS.get(name_of(call), ())


def unit_bytes(call: Event) -> int:
    """Of what an allocator counts in."""
    return _UNITS.get(call.symbol, 1)


def links_nodes(call: Event) -> bool:
    """As libstdc++'s trees and lists do.

    Its other compiled code sets only pointers to text and to streams.
    """
    return "_Rb_tree" in call.symbol or "_List_node_base" in call.symbol


def may_set_pointers(call: Event) -> bool:
    """In what it may write. Fortran's input fills an array's elements, and leaves its descriptor alone."""
    is_known = call.call.is_builtin or size_arguments(call) or frees(call) or call.symbol in PACKING
    return not is_known and not call.symbol.startswith(
        ("_gfortran_transfer", "_gfortran_st_", "_ZNS", "_ZNKS", "_ZSt", "__cxa_")
    )


def is_malloc(call: Event) -> bool:
    """Whether C's allocator knows the size of what it gives. libstdc++'s and libc++'s `new` call that."""
    return name_of(call) in _OF_MALLOC or call.symbol.startswith(("_Znwm", "_Znam"))


def frees(call: Event) -> bool:
    return bool(_FREES.fullmatch(name_of(call)))


def runs_on_a_device(call: Event) -> bool:
    return bool(_MATHS.fullmatch(name_of(call))) or name_of(call) in (*COPIES, "memset")


def ends_the_program(call: Event) -> bool:
    return bool(_ENDS.fullmatch(name_of(call)))


def status_of(call: Event) -> int | None:
    """With which it ends the program, as a shell gives it. None unless that is a constant."""
    name = name_of(call)
    if name in ("abort", "__assert_fail", "_gfortran_abort"):
        return 134
    if name.endswith("stop_string"):
        return int("error" in name)
    code = call.call.arguments[name.endswith("MPI_Abort")].plain if call.call.arguments else None
    return code.detail if code and code.operation == "int" else None


def may_write(call: Event, argument: int) -> bool:
    """Fortran's interfaces to MPI, BLAS and the like do not say what is only read."""
    known = interface_of(call.symbol)
    if known:
        return argument < len(known.arguments) and known.writes(known.arguments[argument])
    return call.call.uses[argument] == "w" and not (argument == 0 and _MPI_SENDS.match(call.symbol))


def bytes_used(call: Event, argument: int) -> tuple[ValueNode, int] | None:
    """How much it uses of this argument: a count, and the bytes of each."""
    given = call.call.arguments
    if name_of(call) in (*COPIES, "memset"):
        return given[2], 1
    # The count of a message follows its buffer, and then its type, which Open MPI names.
    is_message = re.fullmatch(r"P?MPI_(I?[bsr]?[Ss]end|I?[Rr]ecv|Sendrecv)", call.symbol)
    if is_message and argument in (0, 5) and len(given) > argument + 2:
        kind = given[argument + 2].plain
        named = (
            re.fullmatch(r"ompi_mpi_(double|float|int|long)", kind.detail.name)
            if kind.operation == "variable"
            else None
        )
        return (given[argument + 1], 4 if named[1] in ("float", "int") else 8) if named else None
    return None


def starts_a_message(call: Event) -> bool:
    """One that a later call waits for."""
    return bool(_MPI_KEEPS.match(call.symbol))


def keeper(call: Event) -> str:
    """The library that may keep the arrays that this call is given, and use them in later calls."""
    prefix = call.symbol.rstrip("_").partition("_")[0] if "_" in call.symbol.rstrip("_") else ""
    if prefix.lower() in ("mpi", "pmpi"):  # what it sends has been fetched by then, and is only read
        return "mpi" if _MPI_KEEPS.match(call.symbol) and not _MPI_SENDS.match(call.symbol) else ""
    if isinstance(known := interface_of(call.symbol), Transform):
        return known.library * known.plans
    is_known = call.call.is_builtin or size_arguments(call) or frees(call) or _FORGETFUL.fullmatch(prefix)
    return "" if is_known or (_FFTW.fullmatch(prefix) and _FFTW_SETTINGS.search(call.symbol)) else prefix


def kept_arguments(call: Event) -> list[int]:
    """Those that its `keeper` may keep."""
    every = range(len(call.call.arguments))
    if isinstance(known := interface_of(call.symbol), Transform):
        return [at for at, name in zip(every, known.arguments, strict=False) if name in known.arrays]
    return list(every[:1] if keeper(call) == "mpi" else every)


def user_of_kept(call: Event) -> str:
    """The library whose kept arrays this call may use. FFTW's `execute` alone takes a plan's own."""
    if isinstance(known := interface_of(call.symbol), Transform):
        return known.library * (known.name == "execute")
    return "mpi" if _MPI_FINISHES.match(call.symbol) else keeper(call).replace("mpi", "")
