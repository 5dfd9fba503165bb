# Writing records: one JSON object a line, which ends with the name of its task. A line that a kill cut short
# lacks that ending, so its task is done again. So is a task whose record is marked as disturbed.

json_text() {
    printf '%s\n' "$1" | tr '\000-\011\013-\037' '[ *]' |
        sed 's/[\\"]/\\&/g; 1s/^/"/; $!s/$/\\n/; $s/$/"/' | tr -d '\n'
}

open_records() {
    if [ -s "$out" ] && [ "$(head -c 1 "$out")" != '{' ] || grep -q -s -e '^{"[^f]' -e '^  *"' "$out"; then
        stop 2 "$out holds something other than portcast's records. Name another file."
    fi
    touch "$out" && [ -f "$out" ] || stop 2 "cannot write to $out"
    [ -z "$(tail -c 1 "$out")" ] || echo >> "$out"
    recorded= finished= noisy_takes=
    for entry in $(sed -n 's/.*,"disturbed":"\([a-z]*\)","task":"\([^"]*\)"}$/\2:\1/p' "$out"); do
        note_record "${entry%:*}" "${entry#*:}"
    done
}

# note_record TASK MARK. A case that keeps scattering with nothing in its way is noisy by nature, and is given up.
note_record() {
    recorded="$recorded$1 "
    case $2 in
        '') finished="$finished$1 " ;;
        noisy)
            take=1
            while has "$noisy_takes" "$1/$take"; do take=$((take + 1)); done
            noisy_takes="$noisy_takes$1/$take "
            [ $take -lt "$most_noisy_takes" ] || finished="$finished$1 "
            ;;
    esac
}

# Prints the mark of the harness's line in $result: busy, noisy or nothing. store/disturbance.py has the same rule.
disturbance() {
    printf '%s\n' "$result" | awk -v busy="$busy_limit" -v noisy="$noise_limit" '
        function figure(name) {
            return match($0, "\"" name "\":[0-9.e+-]+") ? substr($0, RSTART + length(name) + 3, RLENGTH - length(name) - 3) + 0 : 0
        }
        { print (figure("waiting_share") > busy + 0 ? "busy" : figure("noise") > noisy + 0 ? "noisy" : "") }'
}

is_finished() {
    has "$finished" "$1"
}

# record KIND FIELDS TASK [MARK]
record() {
    printf '{"format":1,"kind":"%s","taken_at":"%s",%s,%s,"disturbed":"%s","task":"%s"}\n' \
        "$1" "$(date -u +%Y-%m-%dT%H:%M:%SZ)" "$provenance" "$2" "$4" "$3" >> "$out" ||
        stop 1 "cannot write to $out"
    note_record "$3" "$4"
}
