#!/bin/sh
# Installs a release build under $DESTDIR$PREFIX. `make install` runs it.
set -eu
version=$(sed -n 's/^version = "\(.*\)"/\1/p' Cargo.toml)
built=${CARGO_TARGET_DIR:-target}/release
to=$DESTDIR$PREFIX

# build.rs gives the shared library this name too.
case $(uname) in
  Darwin) shared=libclues.dylib soname=libclues.0.dylib ;;
  *) shared=libclues.so soname=libclues.so.0 ;;
esac

mkdir -p "$to/bin" "$to/include" "$to/lib/pkgconfig" "$to/lib/cmake/clues"
install -m 755 "$built/clues" "$to/bin"
install -m 644 include/clues.h "$to/include"
install -m 644 "$built/libclues.a" "$to/lib"
install -m 755 "$built/$shared" "$to/lib/$soname"
ln -sf "$soname" "$to/lib/$shared"

prefix=$(printf '%s' "$PREFIX" | sed -e 's/ /\\ /g' -e 's/[\\&|]/\\&/g')
fill() { sed -e "s|@PREFIX@|$prefix|" -e "s|@VERSION@|$version|" -e "s|@SONAME@|$soname|" "packaging/$1.in" > "$2/$1"; }
fill clues.pc "$to/lib/pkgconfig"
fill cluesConfig.cmake "$to/lib/cmake/clues"
fill cluesConfigVersion.cmake "$to/lib/cmake/clues"
echo "Installed clues $version in $to."
echo "Unless the system looks there, add $PREFIX/lib/pkgconfig to PKG_CONFIG_PATH and $PREFIX/lib to LD_LIBRARY_PATH."
