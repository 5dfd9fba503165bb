#!/bin/sh
# Builds and times the cases of plan.txt, and appends one record for each to OUT.jsonl.
# Run it again with the same file to resume. The workflow and the kit both measure through this script.

usage='usage: ./run.sh OUT.jsonl [SECONDS]    (SECONDS is the time budget, builds included; 0 means none)
       ./run.sh --build-only           (to see that everything builds, on a machine without the device)'

stop() {
    printf 'portcast: %s\n' "$2" >&2
    exit "$1"
}

# has LIST WORD
has() {
    case " $1 " in
        *" $2 "*) return 0 ;;
    esac
    return 1
}

build_only= found= selector=0
case $#,$1 in
    1,--build-only) build_only=yes ;;
    1,-h | 1,--help) echo "$usage" && exit 0 ;;
    [12],/*) out=$1 ;;
    [12],[!-]*) out=$PWD/$1 ;;
    *) stop 2 "$usage" ;;
esac
cd -- "$(dirname -- "$0")" || exit 1

export LC_ALL=C # perf writes decimal commas in some locales
unset OMP_NUM_THREADS OMP_THREAD_LIMIT MAKEFLAGS
. ./settings.sh
. ./detect.sh
. ./record.sh
. ./device.sh
. ./measure.sh

budget=${2-$budget_seconds}
case $budget in
    '' | *[!0-9]* | 0?* | ??????????*) stop 2 "$usage" ;;
    0) budget=999999999 ;;
esac
deadline=$(($(date +%s) + budget))
machine=${PORTCAST_MACHINE:-$(uname -n)}
processors=$(nproc)
# A container may see more processors than its quota pays for, and threads beyond that only wait for each other.
if { read -r quota period < /sys/fs/cgroup/cpu.max; } 2> /dev/null && [ "$quota" != max ] &&
    [ "$quota" -lt $((processors * period)) ]; then
    processors=$((quota > period ? quota / period : 1))
    export OMP_NUM_THREADS=$processors
fi
command -v make > /dev/null || stop 1 "make is not installed"
scratch=$(mktemp -d) || exit 1
trap 'rm -rf "$scratch"' EXIT
trap 'stop 1 "interrupted. Run the same command again to resume."' HUP INT TERM

if [ "$build_only" ]; then
    for device in serial $devices; do
        set_up_device || stop 1 "nothing can be built for $device on $machine: $why"
        [ "$device" = serial ] && [ "$devices" ] || build_all
    done
    exit 0
fi

# Serial is set up first, because the other builds link its objects. It is timed last: see time_case.
choose_counters
open_records
usable=
for device in serial $devices; do
    if set_up_device && record_device; then
        [ "$device" = serial ] || usable="$usable $device"
    elif has "$optional_devices" "$device"; then
        printf 'portcast: %s is left out: %s\n' "$device" "$why" >&2
    else
        stop 1 "$device cannot be measured on $machine: $why"
    fi
done
devices=$usable

taken=0 left=0 built= failed= failures= passed_over= too_large= given_up=
time_plan
# If few timings were disturbed, the cause has probably passed.
if [ $retakes -gt 0 ] && [ $((100 * retakes)) -le $((short_spell_percent * taken)) ] && [ $left = 0 ]; then
    time_plan
fi

printf 'portcast: %s new timings from %s are in %s\n' $taken "$machine" "$out"
[ $left = 0 ] || echo "portcast: the time budget ran out with $left timings left. Run the same command again to resume."
[ -z "$too_large" ] || echo "portcast: these did not fit in memory, and were left out:$too_large"
report_disturbed
[ -z "$failures" ] || stop 1 "these left no record:$failures"
