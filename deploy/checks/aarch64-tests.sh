#!/bin/sh
# Runs the kernels' tests on an emulated Pi 4 core (Cortex-A72), with Debian 13's Python. This says nothing of speed.
# Needs root, debootstrap and qemu-user-static. Arguments after the folder go to pytest, in place of tests/features.
set -eu
[ $# -ge 1 ] || { echo "usage: aarch64-tests.sh WORK_FOLDER [PYTEST_ARGUMENT...]" >&2; exit 2; }
deploy=$(dirname "$(dirname "$(realpath "$0")")")
mkdir -p "$1"
work=$(realpath "$1")
root=$work/root
shift
[ $# -gt 0 ] || set -- tests/features

if [ ! -e "$work/root.done" ]; then
    # Unpacking is enough to run Python, and needs no emulation.
    debootstrap --foreign --arch=arm64 --variant=minbase --include=python3,libstdc++6 trixie "$root"
    for package in "$root"/var/cache/apt/archives/*.deb; do
        dpkg-deb --fsys-tarfile "$package" | tar -x --keep-directory-symlink -C "$root"
    done
    # The tests compare with OpenCV 4's HOG.
    "$deploy/collect-wheels.sh" trixie "$work/wheels" aarch64 pytest hypothesis 'opencv-python-headless<5'
    rm "$work"/wheels/robot_vision-*.whl  # the tests import the checkout
    for wheel in "$work"/wheels/*.whl; do
        python3 -m zipfile -e "$wheel" "$work/packages"
    done
    touch "$work/root.done"
fi

cd "$deploy/.."
export PYTHONPATH="$work/packages" PYTHONPYCACHEPREFIX="$work/pycache" NUMBA_CACHE_DIR="$work/numba"
# LLVM would read the host's /proc/cpuinfo.
export NUMBA_CPU_NAME=cortex-a72 NUMBA_CPU_FEATURES=+neon
exec qemu-aarch64-static -cpu cortex-a72 -L "$root" "$root/usr/bin/python3" -m pytest -p no:cacheprovider "$@"
