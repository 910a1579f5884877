#!/bin/sh
# Installs, upgrades or removes the service on Raspberry Pi OS Bookworm or Trixie.
# Settings in /etc/robot-vision and recordings in /var/lib/robot-vision are never changed or removed.
set -eu
umask 022
PATH=/usr/sbin:/usr/bin:/sbin:/bin

deploy=$(dirname "$(realpath "$0")")
prefix=/opt/robot-vision
cache=/var/cache/robot-vision
settings=/etc/robot-vision/robot.yaml
launcher=/usr/local/bin/robot-vision
unit=/etc/systemd/system/robot-vision.service
rules=/etc/udev/rules.d/70-robot-vision.rules
usage="usage: install.sh [--wheels FOLDER | --uninstall]"

refuse() { echo "install.sh: $*" >&2; exit 2; }
booted() { [ -d /run/systemd/system ]; }  # false while an image is being prepared in a chroot
installed() { [ "$(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null)" = installed ]; }

install_apt_packages() {
    wanted="python3-venv python3-numpy"
    if grep -qs "Raspberry Pi" /proc/device-tree/model; then
        wanted="$wanted python3-picamera2"
    fi
    missing=
    for package in $wanted; do
        installed "$package" || missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    [ -z "$wheels" ] || refuse "these come from apt, not from wheels; install them first:$missing"
    apt-get update
    # shellcheck disable=SC2086
    apt-get install --yes --no-install-recommends $missing
}

# Each release is built beside the one in use, so a failure or a power cut leaves that one working.
build_release() {
    echo "Installing the Python packages"
    packages=lib/$(python3 -I -c 'import sys; print("python%d.%d" % sys.version_info[:2])')/site-packages
    if [ -d "$prefix/current/$packages" ]; then
        # Unchanged libraries are shared by hard links, which spares the card 800 MB. pip never writes into a file.
        python3 -m venv --system-site-packages --without-pip "$release"
        cp -al "$prefix/current/$packages/." "$release/$packages"
        "$release/bin/python" -I -m pip uninstall --quiet --yes robot-vision
    else
        python3 -m venv --system-site-packages "$release"
    fi
    # Another numpy in front of apt's would break apt's picamera2.
    numpy=$(python3 -I -c 'import numpy; print(numpy.__version__)')
    if [ -n "$wheels" ]; then
        set -- --no-index --find-links "$wheels" "${wheel}[view]"
    else
        set -- "${deploy%/*}[view]"
    fi
    "$release/bin/python" -I -m pip install --quiet --no-cache-dir --prefer-binary "numpy==$numpy" "$@"

    echo "Compiling the kernels"
    install -d -o robot-vision -g robot-vision "$cache"
    as_service "$release/bin/python" -I -m robot_vision.service.warm_cache
    if installed python3-picamera2; then
        as_service "$release/bin/python" -I -c 'import picamera2'
    fi
}

as_service() { runuser -u robot-vision -- env -C / NUMBA_CACHE_DIR="$cache" "$@"; }

switch_to_release() {
    install -D -m 755 "$deploy/robot-vision" "$launcher"
    install -D -m 644 "$deploy/robot-vision.service" "$unit"
    install -D -m 644 "$deploy/70-robot-vision.rules" "$rules"
    [ -e "$settings" ] || [ -L "$settings" ] || install -D -m 644 "$deploy/robot.yaml" "$settings"
    sync
    ln -sfn "$release" "$prefix/next"
    mv -T "$prefix/next" "$prefix/current"
}

remove_older_releases() {
    find "$prefix" -mindepth 1 -maxdepth 1 -name 'release-*' ! -path "$release" -exec rm -rf {} +
    # numba names each cache folder after the source folder. Those that this release wrote are newer than its venv.
    find "$cache" -mindepth 1 -maxdepth 1 ! -newer "$release/pyvenv.cfg" -exec rm -rf {} +
    sync
}

install_service() {
    case $(dpkg --print-architecture) in
        arm64 | amd64) ;;
        *) refuse "this needs the 64-bit system: numba has no 32-bit wheels" ;;
    esac
    install_apt_packages
    id robot-vision >/dev/null 2>&1 ||
        useradd --system --user-group --home-dir /var/lib/robot-vision --shell /usr/sbin/nologin robot-vision
    usermod --append --groups video,dialout robot-vision
    [ -d /var/lib/robot-vision ] || install -d -o robot-vision -g robot-vision /var/lib/robot-vision

    mkdir -p "$prefix"
    release=$(mktemp -d "$prefix/release-XXXXXX")
    trap '[ "$(readlink "$prefix/current")" = "$release" ] || rm -rf "$release"' EXIT
    chmod 755 "$release"
    build_release
    switch_to_release

    systemctl --quiet enable robot-vision
    if booted; then
        udevadm control --reload
        udevadm trigger --action=add --subsystem-match=dma_heap --subsystem-match=usb-serial
        systemctl daemon-reload
        systemctl restart robot-vision || refuse "installed, but it does not start. See: journalctl -u robot-vision -e"
    fi
    remove_older_releases
    echo "Installed. The settings are in $settings."
}

uninstall_service() {
    if [ -e "$unit" ]; then
        systemctl --quiet disable robot-vision
        ! booted || systemctl stop robot-vision
    fi
    rm -rf "$unit" "$rules" "$launcher" "$cache" "$prefix/current" "$prefix"/release-*
    [ ! -d "$prefix" ] || rmdir --ignore-fail-on-non-empty "$prefix"
    ! booted || systemctl daemon-reload
    echo "Removed. Kept: /etc/robot-vision, /var/lib/robot-vision, and the user robot-vision, who owns the recordings."
}

action=install_service wheels=
case $#:${1-} in
    0:) ;;
    1:--uninstall) action=uninstall_service ;;
    1:--help | 1:-h) echo "$usage"; exit ;;
    2:--wheels)
        wheels=$(realpath -m "$2")
        set -- "$wheels"/robot_vision-*.whl
        if [ $# -ne 1 ] || [ ! -f "$1" ]; then
            refuse "$wheels must hold one robot_vision wheel: fill it with collect-wheels.sh"
        fi
        wheel=$1
        ;;
    *) refuse "$usage" ;;
esac
[ "$(id -u)" = 0 ] || refuse "run this with sudo"
$action
