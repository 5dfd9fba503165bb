#!/bin/sh
# Makes .venv/, by the route that this machine can take: pip with the system's GCC 12 or newer, or else conda.
set -eu
cd "$(dirname "$0")/.."
PATH=${PATH#"$PWD/.venv/bin:"} # what counts is what the system has

have() { command -v "$1" > /dev/null; }
conda=$(command -v micromamba || command -v mamba || command -v conda || true)
gcc_major=$(gcc -dumpversion 2> /dev/null | cut -d. -f1)
python=
for name in python3 python3.13 python3.12 python3.11; do
    if [ -z "$python" ] && "$name" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2> /dev/null; then
        python=$name
    fi
done

manager=apt-get
if ! have apt-get && { have dnf || have yum; }; then manager=$(have dnf && echo dnf || echo yum); fi
# named DEBIAN RED_HAT: the name that this system gives a package.
named() { if [ "$manager" = apt-get ]; then echo "$1"; else echo "$2"; fi; }
# Red Hat's newer compilers are in toolsets, whose packages all start with the toolset's name.
toolset=$(command -v gcc | sed -n 's|.*/\(gcc-toolset-[0-9]*\)/.*|\1-|p')

# The packages that the pip route still lacks.
missing_packages() {
    have gcc || echo gcc
    for pair in g++:gcc-c++ gfortran:gcc-gfortran; do
        # A toolset's GCC cannot use the system's other compilers, which are of another version.
        case $(command -v "${pair%:*}" || true) in
            *"${toolset%-}"/*) ;;
            *) named "${pair%:*}" "$toolset${pair#*:}" ;;
        esac
    done
    have cmake || echo cmake
    have addr2line || echo binutils
    "${python:-python3}" -c 'import ensurepip' 2> /dev/null || named "${python:-python3}-venv" "${python:-python3}-pip"
    if have gcc && [ ! -f "$(gcc -print-file-name=plugin)/include/gcc-plugin.h" ]; then
        named "gcc-$(gcc -dumpversion | cut -d. -f1)-plugin-dev" "${toolset}gcc-plugin-devel"
    fi
}

can_install() { [ "$(id -u)" = 0 ] && have "$manager"; }

install_packages() {
    if can_install; then
        [ "$manager" != apt-get ] || apt-get update
        # shellcheck disable=SC2046
        DEBIAN_FRONTEND=noninteractive "$manager" install -y $(named --no-install-recommends '') "$@" && return
    fi
    if have "$manager"; then
        echo "portcast needs some packages. Run this, or install micromamba, and then make again:" >&2
        echo "    sudo $manager install $*" >&2
        [ "$manager" = apt-get ] || echo "Some may be in the CodeReady Builder (crb) repository, which is off by default." >&2
    else
        echo "portcast needs what Debian calls $*. Install those, or micromamba, and then make again." >&2
    fi
    exit 1
}

has_python_headers() {
    [ -f "$(.venv/bin/python -c 'import sysconfig; print(sysconfig.get_path("include"))')/Python.h" ]
}

# connection-pool never has a wheel, but is plain Python.
wheels_suffice() {
    .venv/bin/uv pip install --python .venv --quiet --dry-run --only-binary :all: --no-binary connection-pool \
        --requirement requirements.txt 2> /dev/null
}

pip_route() {
    for _ in compilers headers; do # the headers' package is named after the compiler's version
        missing=$(missing_packages | xargs)
        [ -n "$missing" ] || break
        # shellcheck disable=SC2086
        install_packages $missing
    done
    "${python:-python3}" -m venv .venv
    .venv/bin/python -m pip install --quiet uv==0.13.15 # several times faster than pip
    if ! has_python_headers && ! wheels_suffice; then
        echo "A dependency has no wheel for this Python and processor, and building it needs Python's headers." >&2
        install_packages "$(named "${python:-python3}-dev" "${python:-python3}-devel")"
    fi
    .venv/bin/uv pip install --python .venv --compile-bytecode --requirement requirements.txt --editable .
}

conda_route() {
    [ -n "$conda" ] || { echo "The conda route needs micromamba, mamba or conda on PATH." >&2 && exit 1; }
    rm -rf .venv
    "$conda" env create --yes --prefix "$PWD/.venv" --file environment.yml
}

too_old=
if [ "${gcc_major:-12}" -lt 12 ] || { [ -z "$python" ] && have python3; }; then too_old=yes; fi
route=${ROUTE:-}
if [ -z "$route" ] && [ -d .venv/conda-meta ]; then route=conda; fi
if [ -z "$route" ] && [ -n "$conda" ]; then
    if [ -n "$too_old" ] || { [ -n "$(missing_packages)" ] && ! can_install; }; then route=conda; fi
fi
case ${route:-pip} in
    conda) conda_route ;;
    pip)
        if [ -n "$too_old" ]; then
            echo "portcast needs GCC 12 and Python 3.11 or newer. Install micromamba, and make will bring both." >&2
            if [ "$manager" != apt-get ]; then
                echo "Or: sudo $manager install gcc-toolset-13 python3.11, and . /opt/rh/gcc-toolset-13/enable" >&2
            fi
            exit 1
        fi
        pip_route
        ;;
    *) echo "ROUTE must be pip or conda, not $route." >&2 && exit 2 ;;
esac
# An editable install is not compiled. Where PYTHONDONTWRITEBYTECODE is set, every job would compile it again.
.venv/bin/python -m compileall -q src
