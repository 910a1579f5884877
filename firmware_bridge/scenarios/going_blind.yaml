version: 1
about: The sun blinds the camera, and later vision hangs while its link keeps repeating.
steps:
  - name: bare wire
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
  - name: glare
    seconds: 1
    send: {state: blind, health: glare, hint: stop}
    expect: stopped
  - name: sight returns
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
  - name: vision hangs
    seconds: 0.5
  - name: the repeats have expired
    seconds: 1
    expect: stopped
  - name: vision returns
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
