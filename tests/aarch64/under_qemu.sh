#!/usr/bin/env bash
# under_qemu.sh BUILD_DIR FILE.bc...
# Runs language tests as NEON code, on a runtime that is built for AArch64. It needs Debian's
# g++-aarch64-linux-gnu and qemu-user.
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
build=$(realpath "$1")
shift
mapfile -t files < <(realpath "$@")
work=$build/aarch64
libraries=$work/root/usr/lib/aarch64-linux-gnu
compiler=aarch64-linux-gnu-g++
mkdir -p "$work"
cd "$work"

# Unpacked here, so that the system gains no second architecture.
fetch_libraries() {
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/apt" -o "APT::Sandbox::User=$(id -un)")
    mkdir -p lists/partial
    "${apt[@]}" update
    "${apt[@]}" download libsleef3 libsleef-dev ocl-icd-libopencl1 ocl-icd-opencl-dev
    for package in ./*.deb; do dpkg-deb --extract "$package" root; done
}

# compile_as_unit OBJECT FLAG_OR_FILE...
compile_as_unit() {
    local object=$1 words=()
    shift
    for word in "$@"; do
        if [[ $word == *.cc ]]; then words+=(-include); fi
        words+=("$word")
    done
    "$compiler" -std=c++20 -Wall -Wextra -Werror -DCL_TARGET_OPENCL_VERSION=120 \
        -I "$source_dir/runtime" -I "$build/include" "${words[@]}" -c -x c++ /dev/null -o "$object"
}

[[ -e $libraries/libOpenCL.so ]] || fetch_libraries
cp "$source_dir/tests/runner/precompiled.hh" .
"$compiler" -std=c++17 -I "$build/include" precompiled.hh
for folder in support array device cpu opencl launch steps cluster call plugin; do
    compile_as_unit "$folder.o" "$source_dir/runtime/$folder"/*.cc
done
compile_as_unit numbers.o "$source_dir"/runtime/io/{numbers,problem}.cc -idirafter /usr/include
compile_as_unit runner.o "$source_dir"/tests/runner/*.cc -Wno-missing-field-initializers \
    -I "$source_dir/compiler" -DBACON_PROGRAM="\"$work/bacon\"" -DCXX_PROGRAM="\"$compiler\"" \
    -DRUNTIME_HEADERS="\"$build/include\"" \
    -DPRECOMPILED_HEADER="\"$work/precompiled.hh\"" -DTEST_CACHE="\"$work/cache\""
# These tests take no meshes or scenes, whose readers would need more libraries.
"$compiler" -o language_test ./*.o -rdynamic -L "$libraries" -lOpenCL -Wl,--no-as-needed -lsleef \
    -Wl,--unresolved-symbols=ignore-in-object-files

printf '#!/usr/bin/env bash\nexec %q --cpu=neon "$@"\n' "$build/bin/bacon" >bacon
chmod +x bacon

# The oldest common core, so that a later instruction would be found out.
qemu-aarch64 -cpu cortex-a53 -L /usr/aarch64-linux-gnu -E "LD_LIBRARY_PATH=$libraries" \
    ./language_test --machine-code-only "${files[@]}"
