/* Runs the golden vectors on your own processor and compiler. Add the kit's vectors/ folder to the include path. */
#include <string.h>

#ifdef __AVR__
#include <avr/pgmspace.h>
#define RV_VECTOR_STORAGE PROGMEM
#define load_vector memcpy_P
#else
#define load_vector memcpy
#endif

#include "rv_vectors.h"

static bool passes(rv_client *client, const rv_vector *step)
{
    uint8_t frame[RV_REPORT_SIZE];

    if (rv_feed(client, step->receive, step->receive_size, step->now_ms) != step->accepted ||
        (step->accepted && memcmp(rv_decision(client), &step->decision, sizeof step->decision) != 0)) {
        return false;
    }
    switch (step->call) {
    case RV_CALL_ACKNOWLEDGE:
        rv_acknowledge(client, step->call_id, step->now_ms, step->odometry_mm);
        break;
    case RV_CALL_FINISH:
        rv_finish(client, step->now_ms);
        break;
    case RV_CALL_RELEASE:
        rv_release(client, step->call_id);
        break;
    case RV_CALL_BOOKMARK:
        rv_bookmark(client);
        break;
    default:
        break;
    }
    return rv_allowed_speed(client, step->now_ms, step->odometry_mm) == step->allowed_mm_s &&
           rv_status(client) == step->status &&
           rv_report(client, step->now_ms, step->odometry_mm, step->speed_mm_s, frame) == step->report_size &&
           memcmp(frame, step->report, step->report_size) == 0;
}

/* 0 if all is well, or else the number of the first step that failed, from 1. */
uint8_t rv_self_test(void)
{
    rv_client client;
    rv_vector step;
    uint8_t index;

    rv_init(&client, RV_VECTOR_START_ID, 0);
    for (index = 0; index < RV_VECTOR_COUNT; index++) {
        load_vector(&step, &rv_vectors[index], sizeof step);
        if (!passes(&client, &step)) {
            return (uint8_t)(index + 1);
        }
    }
    return 0;
}
