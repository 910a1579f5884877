// A motion controller for an Uno or a Nano. The LED on pin 13 stands in for the motor.
// `robot-vision link kit FOLDER` writes this sketch with the library beside it.
#include <EEPROM.h>

#include "rv_client.h"

// For replays and scenarios on a stand, use RV_ACCEPT_BENCH | RV_ACCEPT_UNCALIBRATED.
const uint8_t OPTIONS = 0;

rv_client vision;

// Yours to write. None of them may block: a message fills Serial's buffer in 5 ms.
int32_t odometry_mm() { return 0; }
int16_t speed_mm_s() { return 0; }
void drive_at_most(uint16_t limit_mm_s) { digitalWrite(LED_BUILTIN, limit_mm_s > 0); }
bool can_perform(uint8_t /* RV_CROSSING_* */) { return true; }
bool manoeuvre_is_done() { return rv_status(&vision) == RV_STATUS_TRAVEL_USED_UP; }

uint32_t count_boot() {  // an AVR has no random numbers
  uint32_t boots;
  EEPROM.get(0, boots);
  boots = boots == 0xFFFFFFFF ? 1 : boots + 1;
  return EEPROM.put(0, boots);
}

void setup() {
  pinMode(LED_BUILTIN, OUTPUT);
  rv_init(&vision, count_boot(), OPTIONS);
  Serial.begin(RV_BAUD);
}

void loop() {
  for (int waiting = Serial.available(); waiting > 0; waiting--) {
    rv_feed_byte(&vision, Serial.read(), millis());
  }
  const uint32_t now_ms = millis();

  const rv_decision_message *decision = rv_decision(&vision);
  if (decision && decision->hint == RV_HINT_CROSS && can_perform(decision->offer_crossing)) {
    rv_acknowledge(&vision, decision->offer_id, now_ms, odometry_mm());  // true once: start the arms then
  }
  drive_at_most(rv_allowed_speed(&vision, now_ms, odometry_mm()));
  if (rv_phase(&vision) == RV_PHASE_ACTIVE && manoeuvre_is_done()) {
    rv_finish(&vision, now_ms);
  }

  if (Serial.availableForWrite() >= (int)RV_REPORT_SIZE) {
    uint8_t frame[RV_REPORT_SIZE];
    Serial.write(frame, rv_report(&vision, now_ms, odometry_mm(), speed_mm_s(), frame));
  }
}
