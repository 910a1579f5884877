version: 1
about: The wire ends at a tension clamp. The offer grants no forward travel.
steps:
  - name: bare wire
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
  - name: approach the clamp
    seconds: 3
    send:
      state: obstacle
      hint: slow
      insulator: true
      clear_mm: [1800, 300]
      max_speed_mm_s: [700, 150]
      obstacles:
        - {id: 1, label: tension_clamp, confidence_percent: [70, 98], range_mm: [2400, 420], crossing: dead_end}
    expect: moving
  - name: wait at the stand-off
    seconds: 1
    send:
      state: obstacle
      hint: stop
      insulator: true
      clear_mm: 300
      obstacles:
        - {id: 1, label: tension_clamp, confidence_percent: 98, range_mm: 420, crossing: dead_end}
    expect: stopped
  - name: no way forward
    seconds: 0.8
    send:
      state: obstacle
      hint: cross
      offer_id: 1
      offer_crossing: dead_end
      offer_speed_mm_s: 150
      offer_travel_mm: 0
    expect: stopped
  - name: take the jumper or turn back
    seconds: 30
    send:
      state: obstacle
      hint: cross
      insulator: true
      offer_id: 1
      offer_crossing: dead_end
      offer_speed_mm_s: 150
      offer_travel_mm: 0
      obstacles:
        - {id: 1, label: tension_clamp, confidence_percent: 98, range_mm: 420, crossing: dead_end}
    expect: crossed
