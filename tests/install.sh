#!/bin/sh
# Builds an outside project on the installed tree after a move, on the unpacked .deb, and through
# FetchContent. Each tunes, plans and executes, with honefft's own sources and build gone.
set -eu
source=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
unset HONEFFT_WISDOM
export XDG_DATA_HOME="$scratch/data"

mkdir checkout
tar -C "$source" --exclude=./.git --exclude='./build*' --exclude='./.*/*' -cf - . | tar -C checkout -xf -
git init -q -b main repository
git -C repository --work-tree=../checkout add -A
git -C repository -c user.name=test -c user.email=test@localhost commit -qm snapshot

cmake -S checkout -B build -DCMAKE_BUILD_TYPE=None -DHONE_EXAMPLES=OFF
cmake --build build
cmake --install build --prefix first
(cd build && cpack)
dpkg-deb --field build/honefft_*.deb Depends | grep libcjson1
dpkg-deb --extract build/honefft_*.deb unpacked
mv first 'moved tree'
cp -r checkout/tests/outside .
cp checkout/examples/opencl.c checkout/examples/*.h outside
rm -r build checkout

# A program must give the right values, with wisdom from the given folder.
expect() {
    "$1" >output
    grep -x 'total charge 1.5000, changed by 0.0000' output
    grep -F "the entry for r2c:20x28x36:inplace in $2/" output
}

try() {
    folder=$1
    shift
    rm -rf data
    cmake -S outside -B "$folder" "$@"
    cmake --build "$folder" --target with_honefft with_static in_cxx tune
    "$folder/in_cxx"
    expect "$folder/with_honefft" "$XDG_DATA_HOME/honefft"
    expect "$folder/with_static" "$XDG_DATA_HOME/honefft"
}

try fetched -DGIT_URL="file://$scratch/repository" -DHONE_CUDA=OFF -DHONE_WERROR=ON
try from-deb -DCMAKE_PREFIX_PATH="$scratch/unpacked/usr"
try from-tree -DCMAKE_PREFIX_PATH="$scratch/moved tree"

# Both the library and the program find the wisdom that lies in their own tree.
tree="$(realpath .)/unpacked/usr"
test -f "$tree/share/man/man1/honefft.1" -o -f "$tree/share/man/man1/honefft.1.gz"
test -f "$tree/share/honefft/plots/figure.gp"
"$tree/bin/honefft" wisdom list | grep -F "$tree/share/honefft/wisdom/cuda-nvidia-h100"
mv data/honefft/*.json "$tree/share/honefft/wisdom"
PKG_CONFIG_PATH=$(dirname "$(find "$tree" -name honefft.pc)")
export PKG_CONFIG_PATH
# shellcheck disable=SC2046 # lists of words
cc -DCL_TARGET_OPENCL_VERSION=120 outside/opencl.c -o with_pkg_config \
    $(pkg-config --cflags --libs honefft) -lOpenCL -lm -Wl,-rpath,"$PKG_CONFIG_PATH/.."
expect ./with_pkg_config "$tree/share/honefft/wisdom"
readelf -d with_pkg_config | grep -F '[libhonefft.so.0]'
