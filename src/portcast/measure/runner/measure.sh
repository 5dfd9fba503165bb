# Timing the cases of the plan. run.sh sets the variables of one case, and `select_device` those of one device.

too_large_status=4 # as in the layer's interface.h

# is_wanted BENCHMARK KEY
is_wanted() {
    ! has "$failed" "$device/$1" && ! has "$passed_over" "$setup-$2" && ! has "$put_off" "$setup-$2" &&
        ! is_finished "$setup-$2"
}

# Build this benchmark and the next few together. Building the whole suite first could use up the budget.
build_wave() {
    ! has "$built" "$device/$benchmark" || return 0
    targets= count=0
    while [ $count -lt $((4 * processors)) ] && read -r next next_sources _ _ next_key _; do
        ! has "$built" "$device/$next" || continue
        if { [ $count -gt 0 ] || [ "$next_key" = "$key" ]; } && is_wanted "$next" "$next_key"; then
            built="$built$device/$next "
            targets="$targets $build/$next.$next_sources.program"
            count=$((count + 1))
        fi
    done < plan.txt
    run_make $targets
}

# perf counts the whole process, set-up included, so count two runs that differ only in their repetitions.
count_events() {
    counted=
    [ "$events" ] && [ "$on_host" ] && [ -z "$toolkit_name" ] || return 0
    batch=$(printf '%s\n' "$result" | sed 's/.*"repetitions_per_sample":\([0-9]*\).*/\1/')
    for repetitions in 1 $((1 + 5 * batch)); do
        launch_program "--size $size --repetitions $repetitions" perf stat -x, -e "$events" -o "$scratch/perf" -- || {
            counted=
            return 0
        }
        counted="${counted:+$counted,}{\"repetitions\":$repetitions,\"output\":$(json_text "$(cat "$scratch/perf")")}"
    done
}

# Sets $cases to the SIZE:KEY that one run of the program takes. Starting a GPU takes longer than timing a size on
# it, so a GPU takes all of the benchmark's sizes at once, smallest first.
gather_cases() {
    cases=$size:$key
    [ "$toolkit_name" ] || return 0
    cases=
    for each_case in $(awk -v name="$benchmark" '$1 == name { print $4 ":" $5 }' plan.txt | sort -n); do
        ! is_wanted "$benchmark" "${each_case#*:}" || cases="$cases $each_case"
    done
}

# record_timing SIZE KEY
record_timing() {
    ran_on_device || stop 1 "$device cannot be measured on $machine: $why"
    count_events
    fields="\"benchmark\":\"$benchmark\",\"revision\":$revision,\"size\":$1,\"source_sha256\":\"$sources\""
    mark=$(disturbance)
    record suite.timing "$fields,\"result\":$result,\"perf\":[$counted]" "$setup-$2" "$mark"
    taken=$((taken + 1))
    echo "$benchmark, size $1, on $device${mark:+: disturbed ($mark)}"
    [ -z "$mark" ] || note_disturbed "$1" "$2"
}

# note_disturbed SIZE KEY
note_disturbed() {
    if is_finished "$setup-$2"; then
        given_up="$given_up
  $benchmark (size $1, on $device)"
        return 0
    fi
    put_off="$put_off$setup-$2 "
    retakes=$((retakes + 1))
    [ "$mark" != busy ] || busy=$((busy + 1))
}

# note_failure SIZE KEY: the run ended at this size, for the reason in $why.
note_failure() {
    if [ "$status" = 124 ] && [ $limit -lt "$most_seconds" ]; then
        ! is_wanted "$benchmark" "$key" || left=$((left + 1)) # the budget ended it; later cases count themselves
    elif [ "$status" = $too_large_status ]; then
        passed_over="$passed_over$setup-$2 "
        too_large="$too_large
  $benchmark (size $1, on $device)"
    else
        failed="$failed$device/$benchmark "
        failures="$failures
  $benchmark (size $1, on $device) $why. See $PWD/$log"
    fi
}

time_on_device() {
    if [ "$(date +%s)" -ge $deadline ]; then
        left=$((left + 1))
        return 0
    fi
    build_wave
    program=$build/$benchmark.$sources.program log=$build/$benchmark.log
    gather_cases
    set -- $cases
    sizes=
    for each_case; do sizes="$sizes--size ${each_case%:*} "; done
    # A GPU's clocks fall while the host sets up the next size.
    run_program "$sizes$options${toolkit_name:+ --warm-up-seconds 0.05}" $#
    while [ $# -gt 0 ] && read -r result <&4; do
        record_timing "${1%:*}" "${1#*:}"
        shift
    done 4< "$scratch/results"
    [ $# = 0 ] || note_failure "${1%:*}" "${1#*:}"
}

# A parallel run checks the serial result too. So the serial time is taken last, and only if one agreed with it.
time_case() {
    agreed=
    [ "$devices" ] || agreed=yes
    for each in $devices; do
        select_device "$each"
        [ "$timed_on" = all ] || [ "$is_accelerator" ] || continue
        ! is_wanted "$benchmark" "$key" || time_on_device
        ! has "$recorded" "$setup-$key" || agreed=yes
    done
    [ "$timed_on" = all ] || return 0
    select_device serial
    if is_wanted "$benchmark" "$key" && { [ "$agreed" ] || [ $left -gt 0 ]; }; then
        time_on_device
    fi
}

# One pass over the plan. It counts the disturbed timings in $retakes, of which $busy had to wait for a processor.
time_plan() {
    put_off= retakes=0 busy=0
    while read -r benchmark sources revision size key timed_on options <&3; do
        time_case
    done 3< plan.txt
}

report_disturbed() {
    [ -z "$given_up" ] ||
        echo "portcast: these were noisy $most_noisy_takes times, so they are left out and not taken again:$given_up" >&2
    [ $retakes -gt 0 ] || return 0
    reasons=
    [ $busy = 0 ] || reasons="in $busy, other programs took the processors"
    [ $busy = $retakes ] || reasons="${reasons:+$reasons; }in $((retakes - busy)), the samples scattered too widely"
    echo "portcast: $retakes timings on $machine were disturbed, and are kept but not used ($reasons)." \
        "Run the same command on a quiet machine to take only those again." >&2
    [ -z "$PORTCAST_RETAKES" ] || echo "$retakes to take again" > "$PORTCAST_RETAKES" # the workflow's stamp
}
