version: 1
about: "A suspension tower: a damper, then the clamp close behind it."
steps:
  - name: bare wire
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
  - name: approach the damper
    seconds: 3
    send:
      state: obstacle
      hint: slow
      insulator: true
      clear_mm: [1800, 300]
      max_speed_mm_s: [700, 150]
      obstacles:
        - {id: 1, label: damper, confidence_percent: [70, 98], range_mm: [2400, 420], crossing: step_over}
    expect: moving
  - name: cross the damper
    seconds: 30
    send:
      state: obstacle
      hint: cross
      insulator: true
      offer_id: 1
      offer_crossing: step_over
      offer_speed_mm_s: 150
      offer_travel_mm: 800
      obstacles:
        - {id: 1, label: damper, confidence_percent: 98, range_mm: 420, crossing: step_over}
    expect: crossed
  - name: approach the clamp
    seconds: 2
    send:
      state: obstacle
      hint: slow
      insulator: true
      clear_mm: [600, 300]
      max_speed_mm_s: [300, 150]
      obstacles:
        - {id: 2, label: suspension_clamp, confidence_percent: [70, 98], range_mm: [900, 420], crossing: step_over}
    expect: moving
  - name: cross the clamp
    seconds: 30
    send:
      state: obstacle
      hint: cross
      insulator: true
      offer_id: 2
      offer_crossing: step_over
      offer_speed_mm_s: 150
      offer_travel_mm: 900
      obstacles:
        - {id: 2, label: suspension_clamp, confidence_percent: 98, range_mm: 420, crossing: step_over}
    expect: crossed
  - name: the next span
    seconds: 1
    send: {state: clear, hint: proceed, clear_mm: 2000, max_speed_mm_s: 800}
    expect: moving
