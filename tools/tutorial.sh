#!/bin/sh
# Runs the commands of docs/tutorial.md in the current folder, with the portcast that is on PATH.
# They are its fenced `sh` blocks. Those that install portcast are indented instead, and so are left out.
set -eu
commands=$(awk '/^```/ { inside = ($0 == "```sh"); next } inside' "$(dirname "$0")/../docs/tutorial.md")
exec sh -eux -c "$commands" < /dev/null
