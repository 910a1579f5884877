#!/bin/sh
# Runs the installer and the unit under a real systemd, in an emulated Debian 12 machine with no network.
# Needs root, debootstrap, e2fsprogs and qemu-system-x86, and a python3 with the project installed.
set -eu
[ $# -eq 1 ] || { echo "usage: systemd-guest.sh WORK_FOLDER" >&2; exit 2; }
checks=$(dirname "$(realpath "$0")")
mkdir -p "$1"
work=$(realpath "$1")
root=$work/root

if [ ! -e "$work/root.done" ]; then
    debootstrap --variant=minbase --include=systemd-sysv,udev,dbus,python3-venv,python3-numpy,linux-image-amd64 \
        bookworm "$root"
    touch "$work/root.done"
fi
mkdir -p "$root/srv/deploy"
cp -r "$checks/../." "$root/srv/deploy"
"$checks/../collect-wheels.sh" bookworm "$root/srv/wheels" x86_64
python3 -m robot_vision.bench.service_scene "$root/srv/scene"

# The first installation runs here, as when an image is prepared. The guest's is then a second run and an upgrade.
chroot "$root" /srv/deploy/install.sh --wheels /srv/wheels

cat > "$root/etc/systemd/system/check.service" <<UNIT
[Unit]
SuccessAction=poweroff-force
FailureAction=poweroff-force
[Service]
Type=oneshot
ExecStart=/srv/deploy/checks/inside-guest.sh
StandardOutput=tty
UNIT
rm -f "$work/disk.img"
mke2fs -q -t ext4 -d "$root" "$work/disk.img" 4G

# With -icount the guest's clock follows its instructions, at 1 GHz. So the unit's own time limits hold
# however slow the emulation is.
qemu-system-x86_64 -accel tcg -icount shift=0,sleep=off -cpu Nehalem -m 1536 -nic none -display none -no-reboot \
    -kernel "$root/vmlinuz" -initrd "$root/initrd.img" -drive "file=$work/disk.img,format=raw,if=virtio" \
    -append "root=/dev/vda rw console=ttyS0 quiet panic=-1 mitigations=off systemd.unit=check.service" \
    -serial "file:$work/console.log" -serial "file:$work/uart.bin"

cat "$work/console.log"
grep -q "^All checks passed" "$work/console.log"
