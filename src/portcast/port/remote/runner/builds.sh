# Chooses a compiler, and builds a job's trees. A built tree is $scratch/built/SIDE.

# fail MESSAGE [LOG]
fail() {
    printf '%s\n' "$1" > "$result/failure"
    [ -z "${2:-}" ] || tail -n 15 "$2" | cut -c 1-300 >> "$result/failure"
    return 1
}

blame_patch() {
    [ "$status" = stopped ] || : > "$result/patch_is_at_fault"
    fail "$@"
}

remove() {
    [ ! -e "$1" ] || { chmod -R u+rwX "$1" && rm -rf "$1"; }
}

# limited SECONDS FUNCTION: call a function that ends in `exec timeout $limit`. Sets $status, which is `stopped`
# if the time ran out, and $nanoseconds.
limited() {
    limit=$((deadline - $(date +%s)))
    [ $limit -lt "$1" ] || limit=$1
    status=stopped nanoseconds=0
    [ $limit -gt 0 ] || return 0
    started=$(date +%s%N)
    $2 &
    child=$!
    wait $child 2> /dev/null
    status=$? child=
    nanoseconds=$(($(date +%s%N) - started))
    [ $((nanoseconds / 1000000000)) -lt $limit ] || status=stopped
}

# Everything is built and run at one path, since a program may hold its own.
lay_out() {
    remove "$scratch/view" && mkdir "$scratch/view" && cp -RPp "$1" "$scratch/view/tree" ||
        stop 1 "cannot copy the program to $scratch. Set TMPDIR to a folder with more room."
}

# compile_library NAME SOURCES...
compile_library() {
    library=$scratch/$1
    shift
    [ -e "$library" ] || gcc -O2 "$@" -shared -fPIC -fvisibility=hidden -pthread -ldl -o "$library" > "$scratch/log" 2>&1 ||
        fail "gcc cannot compile the kit's own tools here. Load it, or pack the kit with --binaries." "$scratch/log"
}

start_build() {
    cd "$scratch/view/tree/$start" || exit 127
    for pair in $instead; do
        export "PORTCAST_${pair%%=*}=$(command -v "${pair#*=}")"
    done
    export PORTCAST_FLAGS="$added" PORTCAST_DRIVERS="$scratch/drivers" SOURCE_DATE_EPOCH="$build_date" CCACHE_DISABLE=1
    export LD_PRELOAD="$scratch/compilers.so${LD_PRELOAD:+ $LD_PRELOAD}"
    exec timeout -k 5 $limit sh -c "$build" < /dev/null > "$scratch/log" 2>&1
}

# build_side SIDE TREE FLAGS INSTEAD
build_side() {
    added=$3 instead=$4
    : > "$scratch/drivers"
    lay_out "$job/$2"
    limited 999999999 start_build
    [ "$status" = 0 ] && mv "$scratch/view/tree" "$scratch/built/$1"
}

start_probe() {
    force_gpu
    exec timeout -k 5 $limit "$scratch/probe" < /dev/null > /dev/null 2>&1
}

# offer NAME FLAGS INSTEAD: take the first compiler whose test program runs on a device, or else the first that builds it.
offer() {
    [ -z "$has_reached" ] && [ "${KIT_COMPILER:-$1}" = "$1" ] || return 0
    driver=gcc
    for pair in $3; do
        case ${pair%%=*} in
            CC) driver=${pair#*=} ;;
            *) ! grep -q "^PORTCAST_${pair%%=*} " "$scratch/used" || command -v "${pair#*=}" > /dev/null || return 0 ;;
        esac
    done
    (cd "$scratch" && set -f && $driver ${KIT_FLAGS:-$2} "$kit/native/probe.c" -o probe) >> "$scratch/offers" 2>&1 || return 0
    limited 120 start_probe
    [ "$status" != 0 ] || has_reached=1
    if [ "$has_reached" ] || [ -z "$chosen" ]; then
        chosen=$1 chosen_driver=$driver chosen_flags=${KIT_FLAGS:-$2} chosen_instead=$3
    fi
}

choose_compiler() {
    chosen= has_reached=
    : > "$scratch/offers"
    offer_compilers
    if [ -z "$chosen" ]; then
        [ -z "${KIT_COMPILER:-}${KIT_FLAGS:-}" ] ||
            fail "No test program builds as KIT_COMPILER and KIT_FLAGS ask. The kit knows $compiler_names." "$scratch/offers" ||
            return 1
        say "  No compiler here builds for the GPU, so the kernels stay on the host. Load one, or pack with --binaries."
        chosen=GCC chosen_driver=gcc chosen_flags=$host_flags chosen_instead=
    fi
    [ "$chosen" != GCC ] || chosen_driver=$(sed 's/^[^ ]* //; q' "$scratch/used")
    printf '%s\n' "$chosen" > "$result/compiler"
    "${chosen_driver:-gcc}" --version 2>&1 | grep . | head -n 1 > "$result/version"
    printf '%s\n' "$chosen_flags" > "$result/flags"
}

take_binaries() {
    [ "$(uname -m)" = "$processor" ] || fail "The binaries are for $processor, and this machine is $(uname -m)." || return 1
    [ -e "$scratch/lib" ] || cp -R "$kit/lib" "$scratch/lib"
    cp "$scratch/lib/tape.so" "$scratch/tape.so"
    for side in original patched control; do
        [ ! -d "$job/$side" ] || cp -RPp "$job/$side" "$scratch/built/$side"
    done
}

build_job() {
    remove "$scratch/built" && mkdir "$scratch/built"
    if [ "$processor" ]; then
        take_binaries
        return
    fi
    compile_library compilers.so "$kit/native/compilers.c" "$kit/native/environment.c" &&
        compile_library tape.so "$kit/native/tape.c" "$kit/native/readings.c" || return 1
    build_side original original '' '' || fail "The original does not build here (status $status)." "$scratch/log" || return 1
    cp "$scratch/drivers" "$scratch/used"
    [ -s "$scratch/used" ] || say "  The build calls no GCC, so it gets no offload flags but its own."
    choose_compiler || return 1
    [ -s "$scratch/used" ] || { echo "the build's own" > "$result/compiler" && : > "$result/version" && : > "$result/flags"; }
    build_side patched patched "$chosen_flags" "$chosen_instead" && return 0
    mv "$scratch/log" "$scratch/patched.log"
    build_control || fail "Neither tree builds with $chosen (status $status)." "$scratch/log" || return 1
    blame_patch "The original builds with $chosen, and the patched program does not." "$scratch/patched.log"
}

# The original, built as the patch is. What that changes in the output is not the patch's doing.
build_control() {
    [ "$processor" ] || build_side control original "$chosen_flags" "$chosen_instead"
    [ -d "$scratch/built/control" ]
}
