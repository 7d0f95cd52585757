#!/bin/sh
# fetch-tint.sh FOLDER: makes FOLDER/tint, the WGSL compiler of Chromium. Debian has it only in sid, so it is unpacked
# there with sid's own libraries. Apt works in that folder too, and the system's packages and lists stay as they are.
set -eu

mkdir -p "$1/lists/partial" "$1/archives/partial"
cd "$1"
echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian sid main" > sid.list
: > status
apt() {
    apt-get -qq -o "Dir::Etc::SourceList=$PWD/sid.list" -o Dir::Etc::SourceParts=/dev/null -o "Dir::Cache=$PWD" \
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::State::status=$PWD/status" -o Debug::NoLocking=1 \
        -o Acquire::Languages=none "$@" >&2
}
apt update
apt install -y --download-only --no-install-recommends dawn-tools
for package in archives/*.deb; do dpkg-deb -x "$package" root; done
rm -r archives lists

cat > tint <<'END'
#!/bin/sh
root=$(dirname "$0")/root
libraries=$root/usr/lib/$(uname -m)-linux-gnu
exec "$libraries"/ld-linux-*.so.? --library-path "$libraries" "$root/usr/bin/tint" "$@"
END
chmod +x tint
