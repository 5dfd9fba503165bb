# Writing records: one JSON object a line, which ends with the name of its task. A line that a kill cut short
# lacks that ending, so its task is done again.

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
    finished=" $(sed -n 's/.*,"task":"\([^"]*\)"}$/\1/p' "$out" | tr '\n' ' ')"
}

is_finished() {
    has "$finished" "$1"
}

# record KIND FIELDS TASK
record() {
    printf '{"format":1,"kind":"%s","taken_at":"%s",%s,%s,"task":"%s"}\n' \
        "$1" "$(date -u +%Y-%m-%dT%H:%M:%SZ)" "$provenance" "$2" "$3" >> "$out" ||
        stop 1 "cannot write to $out"
    finished="$finished$3 "
}
