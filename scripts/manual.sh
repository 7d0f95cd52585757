#!/bin/sh
# Prints the manual page, made from the program's own help so that the two cannot differ: manual.sh PROGRAM
set -eu
mote=$1

escape() { sed 's/\\/\\e/g; s/-/\\-/g; s/`/\\(ga/g; s/^[.'\'']/\\\&&/'; }

version=$("$mote" --version)
echo ".TH MOTE 1 \"\" \"${version%% (*}\" \"User Commands\""
sed '/^@COMMANDS@$/,$d' packaging/mote.1.in
for command in $("$mote" --help | sed -n 's/^  \([a-z][a-z]*\) .*/\1/p'); do
    help=$("$mote" "$command" --help)
    printf '%s\n' "$help" | escape | awk '
        NR == 1 { sub(/^Usage: /, ""); print ".SS \"" $0 "\""; next }
        /^$/ { next }
        /^Examples:/ { print ".PP\nExamples:"; next }
        /^  \$ / { print ".IP \"\" 2\n.EX\n" substr($0, 3) "\n.EE"; next }
        /^      / { sub(/^ +/, ""); print; next }
        /^  / { sub(/^ +/, ""); at = index($0, "  "); text = substr($0, at); sub(/^ +/, "", text)
                print ".TP\n\\fB" substr($0, 1, at - 1) "\\fR\n\\&" text; next }
        { print }'
done
sed '1,/^@COMMANDS@$/d' packaging/mote.1.in
