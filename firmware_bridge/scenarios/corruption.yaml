version: 1
about: Noise damages a few messages, then all, and then the cable is pulled.
steps:
  - name: bare wire
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
  - name: one message in five damaged
    seconds: 2
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    damage_rate: 0.2
    expect: moving
  - name: every message damaged
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    damage_rate: 1
    expect: stopped
  - name: the noise ends
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
  - name: cable pulled
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    cut: true
    expect: stopped
  - name: cable back
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
