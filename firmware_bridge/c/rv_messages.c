/* Written by `python -m firmware_bridge.generate` from messages.py. Do not edit. */
#include "rv_messages.h"

bool rv_is_decision_message(const uint8_t *payload, uint8_t size)
{
    return size == RV_DECISION_MESSAGE_SIZE &&
           payload[1] == RV_DECISION_MESSAGE_KIND &&
           payload[30] < 2 &&
           payload[31] < 2 &&
           payload[32] < 10 &&
           payload[33] < 3 &&
           payload[34] < 4 &&
           payload[35] < 2 &&
           payload[44] < 4 &&
           payload[49] < 4 &&
           payload[52] < 9 &&
           payload[56] < 4 &&
           payload[59] < 9 &&
           payload[63] < 4 &&
           payload[66] < 9 &&
           payload[70] < 4;
}

void rv_unpack_decision_message(const uint8_t *payload, rv_decision_message *message)
{
    message->start_id = rv_get_u32(payload + 2);
    message->sequence = rv_get_u32(payload + 6);
    message->controller_id = rv_get_u32(payload + 10);
    message->picture_ms = rv_get_u32(payload + 14);
    message->picture_odometry_mm = rv_get_i32(payload + 18);
    message->valid_ms = rv_get_u16(payload + 22);
    message->frame = rv_get_u16(payload + 24);
    message->model_id = rv_get_u32(payload + 26);
    message->live = payload[30] != 0;
    message->calibrated = payload[31] != 0;
    message->health = payload[32];
    message->state = payload[33];
    message->hint = payload[34];
    message->insulator = payload[35] != 0;
    message->clear_mm = rv_get_u16(payload + 36);
    message->lens_to_wheel_mm = rv_get_i16(payload + 38);
    message->max_speed_mm_s = rv_get_u16(payload + 40);
    message->offer_id = rv_get_u16(payload + 42);
    message->offer_crossing = payload[44];
    message->offer_speed_mm_s = rv_get_u16(payload + 45);
    message->offer_travel_mm = rv_get_u16(payload + 47);
    message->obstacles_count = payload[49];
    message->obstacles[0].id = rv_get_u16(payload + 50);
    message->obstacles[0].label = payload[52];
    message->obstacles[0].confidence_percent = payload[53];
    message->obstacles[0].range_mm = rv_get_u16(payload + 54);
    message->obstacles[0].crossing = payload[56];
    message->obstacles[1].id = rv_get_u16(payload + 57);
    message->obstacles[1].label = payload[59];
    message->obstacles[1].confidence_percent = payload[60];
    message->obstacles[1].range_mm = rv_get_u16(payload + 61);
    message->obstacles[1].crossing = payload[63];
    message->obstacles[2].id = rv_get_u16(payload + 64);
    message->obstacles[2].label = payload[66];
    message->obstacles[2].confidence_percent = payload[67];
    message->obstacles[2].range_mm = rv_get_u16(payload + 68);
    message->obstacles[2].crossing = payload[70];
}

void rv_pack_controller_message(uint8_t *payload, const rv_controller_message *message)
{
    payload[0] = RV_VERSION;
    payload[1] = RV_CONTROLLER_MESSAGE_KIND;
    rv_put_u32(payload + 2, message->start_id);
    rv_put_u32(payload + 6, message->sequence);
    rv_put_u32(payload + 10, message->vision_id);
    rv_put_u16(payload + 14, message->echo_sequence);
    payload[16] = message->echo_held_ms;
    rv_put_u32(payload + 17, message->clock_ms);
    rv_put_u32(payload + 21, (uint32_t)message->odometry_mm);
    rv_put_u16(payload + 25, message->speed_mm_s);
    payload[27] = message->direction;
    payload[28] = message->phase;
    rv_put_u16(payload + 29, message->crossing_id);
    rv_put_u16(payload + 31, message->release_id);
    payload[33] = message->bookmark;
    rv_put_u16(payload + 34, message->allowed_mm_s);
    payload[36] = message->status;
    payload[37] = message->accepts_bench;
    payload[38] = message->accepts_uncalibrated;
    rv_put_u16(payload + 39, message->rejected);
}
