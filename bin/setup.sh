# shellcheck shell=bash
# What the scripts beside this one share.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${BACON_BUILD_DIR:-$root/build}

# install_packages user|ci: installs whatever is missing of packages.txt.
install_packages() {
    local wanted missing=() package sudo=()
    mapfile -t wanted < <(awk -v mark="$1" '/^[a-z]/ && ($2 == "" || $2 == mark) { print $1 }' \
        "$root/bin/packages.txt")
    if ! grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then
        echo "This is not Debian 12. The build needs this system's equivalents of: ${wanted[*]}" >&2
        return
    fi
    for package in "${wanted[@]}"; do
        dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
            grep -qx installed || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    echo "Installing ${missing[*]}" >&2
    if ((EUID != 0)); then
        sudo=(sudo)
        command -v sudo >/dev/null || {
            echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        }
    fi
    "${sudo[@]}" apt-get update -qq
    "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -qq --yes --no-install-recommends "${missing[@]}"
}

# configure [CMAKE_OPTION...]
configure() {
    local first_time=()
    if [[ ! -f $build/CMakeCache.txt ]]; then
        first_time=(-G Ninja)
        if command -v ccache >/dev/null; then first_time+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache); fi
    fi
    cmake -S "$root" -B "$build" --log-level=WARNING "${first_time[@]}" "$@"
}

# build_targets TARGET...
build_targets() {
    cmake --build "$build" --parallel "$(nproc)" --target "$@"
}
