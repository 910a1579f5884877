version: 1
about: The vision computer reboots, prints to the line, and returns with a new start id.
steps:
  - name: bare wire
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
  - name: power lost
    seconds: 1
    cut: true
    expect: stopped
  - name: boot text, and no picture yet
    seconds: 1
    restart: true
    send: {state: blind, health: no_picture, hint: stop}
    expect: stopped
  - name: running again
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
