#!/bin/sh
# The guest's half of systemd-guest.sh. It changes the machine that it runs on.
set -eu
[ -d /srv/scene ] || { echo "This is for systemd-guest.sh to run." >&2; exit 2; }
trap '[ $? = 0 ] || journalctl --no-pager -u robot-vision -n 60' EXIT

failed=
show() { systemctl show --value --property "$1" robot-vision; }
logged() { journalctl --no-pager -u robot-vision | grep -q "$1"; }
this_run_logged() { journalctl --no-pager "_SYSTEMD_INVOCATION_ID=$(show InvocationID)" | grep -q "$1"; }
restarted() { [ "$(show NRestarts)" = "$1" ] && systemctl --quiet is-active robot-vision; }
status_has() { show StatusText | grep -q "$1"; }
recorded() { find /var/lib/robot-vision/recordings -name '*.mcap' -size +50k | grep -q .; }
uart_sent() { grep -q '^1:.* tx:[1-9]' /proc/tty/driver/serial; }
kernels() { find /var/cache/robot-vision -name '*.nbi' "$@" | grep -q .; }
compiled_ahead() { kernels && ! kernels -newer /etc/systemd/system/robot-vision.service; }
check() {
    what=$1
    shift
    for _ in $(seq 30); do
        if "$@"; then
            echo "ok: $what ($(cut -d' ' -f1 /proc/uptime) s)"
            return
        fi
        sleep 1
    done
    echo "FAILED: $what"
    failed=1
}

cp /srv/scene/*.yaml /etc/robot-vision
mkdir -p /etc/systemd/system/robot-vision.service.d
options=/etc/systemd/system/robot-vision.service.d/options.conf
printf '[Service]\nEnvironment="OPTIONS=--source /srv/scene/line.mp4 --loop --port /dev/ttyS1"\n' > $options

/srv/deploy/install.sh --wheels /srv/wheels
check "it runs after the installer's second run" restarted 0
check "it starts at boot" systemctl --quiet is-enabled robot-vision
check "the settings are untouched" cmp /srv/scene/robot.yaml /etc/robot-vision/robot.yaml
check "one release is left" test "$(find /opt/robot-vision -maxdepth 1 -name 'release-*' | wc -l)" = 1
check "it uses apt's numpy" /opt/robot-vision/current/bin/python -c 'import numpy; assert "/usr/lib" in numpy.__file__'
check "the kernels were compiled ahead" compiled_ahead
check "it runs as its own user" test "$(stat -c %U "/proc/$(show MainPID)")" = robot-vision
check "it sees the wire in the video" status_has "^clear"
check "it writes to the UART" uart_sent
check "it records" recorded

date --set "+400 days" > /dev/null
sleep 6
check "it rides out a jump of the calendar" restarted 0
rm /var/lib/robot-vision/recordings/*
fallocate -l "$(($(df --output=avail -B1 / | tail -n 1) - 100000))" /filler
check "it reports a full disk" logged "recording: cannot write"
rm /filler
check "it records again once there is room" recorded
check "it ran on meanwhile" restarted 0

kill -KILL "$(show MainPID)"
check "it restarts after a kill" restarted 1
kill -STOP "$(show MainPID)"
check "it restarts after a hang" restarted 2
check "the watchdog did that" logged "Watchdog timeout"
systemctl stop robot-vision
check "it stops cleanly" test "$(show Result)" = success

# The kernel's test camera stands in for a USB one, and is plugged in late.
rm $options
printf 'camera: {kind: usb, fps: 15}\n' > /etc/robot-vision/robot.yaml
systemctl daemon-reload
systemctl start robot-vision
check "it reports a missing camera" status_has "cannot open the camera"
modprobe vivid n_devs=1 node_types=0x1
check "it reads the camera once that appears" this_run_logged "camera: pictures arrive"
systemctl stop robot-vision
runuser -u robot-vision -- /usr/local/bin/robot-vision doctor > /tmp/doctor.txt 2>&1 || true
cat /tmp/doctor.txt
check "doctor finds the camera" grep -q "camera  *ok" /tmp/doctor.txt
systemd-analyze security robot-vision | tail -n 1
journalctl --output cat -u robot-vision | cat

/srv/deploy/install.sh --uninstall
check "the program is gone" test ! -e /opt/robot-vision -a ! -e /etc/systemd/system/robot-vision.service
check "the settings are kept" test -s /etc/robot-vision/robot.yaml
check "the recordings are kept" recorded
[ -z "$failed" ]
echo "All checks passed"
