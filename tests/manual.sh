#!/bin/sh
# Runs each page's blocks of shell on the interpreter, with a short budget. Of a block that is marked
# as needing a GPU or a set-up, only honefft's options are checked. Links must lead to files.
#
#     manual.sh PROGRAM
set -eu
program=$(realpath "$1")
source=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export HOME="$scratch"
unset XDG_DATA_HOME HONEFFT_WISDOM

honefft() {
    if [ "$1" = tune ]; then
        set -- "$@" --budget 100ms
    fi
    "$program" "$@"
}

for page in "$source/README.md" "$source"/docs/*.md; do
    cd "$(mktemp -d "$scratch/XXXXXX")"
    awk '/^```/ { block = $0 == "```" ? "" : $0; next }
         block == "```sh"
         block ~ /^```sh ./ && sub(/^(build\/)?honefft [a-z]*/, "& --help") {
             sub(/^build\//, ""); print }' "$page" >blocks
    # shellcheck disable=SC1091 # written above
    . ./blocks
    grep -o ']([^)#]*' "$page" | cut -c3- | while read -r link; do
        ls -d "$(dirname "$page")/$link"
    done
done
