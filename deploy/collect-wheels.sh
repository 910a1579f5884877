#!/bin/sh
# Fills a folder with everything that `install.sh --wheels` needs. Run it on any Linux computer with a network.
set -eu

usage="usage: collect-wheels.sh bookworm|trixie FOLDER [PROCESSOR [REQUIREMENT...]]   (PROCESSOR: aarch64 unless given)"
[ $# -ge 2 ] || { echo "$usage" >&2; exit 2; }
# numpy is held at apt's version, which apt's picamera2 was built against.
case $1 in
    bookworm) python=3.11 glibc=36 numpy=1.24.2 ;;
    trixie) python=3.13 glibc=41 numpy=2.2.4 ;;
    *) echo "$usage" >&2; exit 2 ;;
esac
folder=$2 processor=${3:-aarch64}
shift $(($# < 3 ? $# : 3))

set -- "$@" --platform "manylinux2014_$processor"
for minor in $(seq 17 "$glibc"); do
    set -- "$@" --platform "manylinux_2_${minor}_$processor"
done

mkdir -p "$folder"
rm -f "$folder"/robot_vision-*.whl
python3 -m pip wheel --quiet --no-deps --wheel-dir "$folder" "$(dirname "$(realpath "$0")")/.."
python3 -m pip download --quiet --dest "$folder" --only-binary :all: --python-version "$python" \
    "$(ls "$folder"/robot_vision-*.whl)[view]" "numpy==$numpy" "$@"
echo "The wheels are in $folder."
