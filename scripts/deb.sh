#!/bin/sh
# Packs a tree that `make install` filled: deb.sh ROOT VERSION FOLDER DRAWING_PROGRAM...
set -eu
root=$(realpath "$1") version=$2 folder=$3
shift 3

# What only the drawing programs need is recommended, so that a server can do without it.
needed= recommended=
for file in "$root"/usr/libexec/mote/* "$root"/usr/lib/*/libmote.so.*; do
    strip --strip-unneeded "$file"
    case " $* " in
    *" ${file##*/} "*) recommended="$recommended -e${file#"${root%/*}"/}" ;;
    *) needed="$needed -e${file#"${root%/*}"/}" ;;
    esac
done
strip --strip-debug "$root"/usr/lib/*/libmote.a
gzip -9n "$root"/usr/share/man/man1/mote.1
mv "$root"/usr/share/doc/mote/LICENSE "$root"/usr/share/doc/mote/copyright

# dpkg-shlibdeps insists on a source package's control file.
mkdir -p -m 755 "$root/../debian" "$root/DEBIAN"
echo 'Source: mote' > "$root/../debian/control"
found=$(cd "$root/.." && dpkg-shlibdeps -O --warnings=0 -dDepends $needed -dRecommends $recommended)
rm -r "$root/../debian"
field() { printf '%s\n' "$found" | sed -n "s/^shlibs:$1=//p"; }

size=$(du -sk "$root" | cut -f1)
sed -e "s#@VERSION@#$version#; s#@ARCHITECTURE@#$(dpkg --print-architecture)#; s#@SIZE@#$size#" \
    -e "s#@MAINTAINER@#${DEBFULLNAME:-The Mote project}${DEBEMAIL:+ <$DEBEMAIL>}#" \
    -e "s#@DEPENDS@#$(field Depends)#; s#@RECOMMENDS@#$(field Recommends)#" \
    packaging/debian/control.in > "$root/DEBIAN/control"
install -m 755 packaging/debian/postinst packaging/debian/prerm "$root/DEBIAN"
install -m 644 packaging/debian/triggers "$root/DEBIAN"
(cd "$root" && find usr lib -type f -print0 | sort -z | xargs -0 md5sum > DEBIAN/md5sums)
package=$folder/mote_${version}_$(dpkg --print-architecture).deb
dpkg-deb --root-owner-group -Zzstd --build "$root" "$package" >&2
echo "$package"
