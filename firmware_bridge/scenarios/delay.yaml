version: 1
about: Messages arrive intact and at the usual rate, but late.
steps:
  - name: bare wire
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
  - name: 50 ms late
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    delay_ms: 50
    expect: moving
  - name: 500 ms late
    seconds: 2
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    delay_ms: 500
    expect: stopped
  - name: on time again
    seconds: 1.5
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
