# Settings of robot-vision. docs/settings.md lists every key. Paths are relative to this file.
# After a change: sudo systemctl restart robot-vision
#
# The service allows no motion until the seven keys marked "needed" are set. Measure them on your robot:
# the numbers here only show the form.

camera:
  # calibration: camera.yaml  # needed: written by `robot-vision calibrate camera`
  kind: pi                    # or usb, with device: /dev/v4l/by-id/...
  width_px: 640
  height_px: 480
  fps: 30
  focus_mm: 1000              # calibrate again after changing this
  max_exposure_ms: 8          # longer blurs when the robot sways
  upside_down: false

# conductor:                  # `robot-vision calibrate mount` measures where the wire lies
#   diameter_mm: 24           # needed
#   right_mm: 0               # needed: the wire's axis, seen from the lens
#   up_mm: 150                # needed: negative when the camera rides above the wire

# robot:
#   lens_to_wheel_mm: 120     # needed: how far the leading wheel is ahead of the lens
#   braking_mm_s2: 500        # needed: the worst case, downhill on a wet wire
#   reaction_ms: 100          # needed: from a message's arrival until the brakes bite
#   max_speed_mm_s: 1000

link:
  # port: /dev/ttyAMA0        # GPIO 14 and 15. For USB, take the name in /dev/serial/by-id
  baud: 115200

recording:
  enabled: true
  quota_gb: 8
  lossless: false

view:
  enabled: false              # a live picture at http://127.0.0.1:8080, for aiming and focusing

shadow: false                 # true: see, record and report, but allow no motion
