# shellcheck shell=sh
# Sourced by the other scripts: installs Debian or Ubuntu packages.

# What the library and the program need. PoCL runs OpenCL on the CPU, where there is no GPU.
base_packages="gcc libc6-dev make cmake libcjson-dev libhwloc-dev ocl-icd-opencl-dev
    pocl-opencl-icd"

# Installs the base packages and the named ones. Uses sudo only if some are missing.
install_packages() {
    missing=
    for package in $base_packages "$@"; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing:$missing"
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    # shellcheck disable=SC2086 # a list of words
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends $missing \
        >/dev/null
}
