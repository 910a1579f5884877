/* The motion controller's end of the robot-vision link. C99: no heap, no blocking, no floating point.
 *
 * Call everything from one context. An interrupt should only queue bytes for the main loop.
 * now_ms is one millisecond clock, and odometry_mm rises in the direction that the camera looks.
 * Both may start anywhere, and both may wrap at 32 bits. */
#ifndef RV_CLIENT_H
#define RV_CLIENT_H

#include <stddef.h>

#include "rv_messages.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Options of rv_init(), for a robot that is off the wire. */
#define RV_ACCEPT_BENCH 1u
#define RV_ACCEPT_UNCALIBRATED 2u

#define RV_REPORT_SIZE (RV_CONTROLLER_MESSAGE_SIZE + RV_FRAME_OVERHEAD)

/* Private: read it through the functions below. */
typedef struct {
    rv_controller_message report;
    rv_decision_message decision;
    uint32_t heard_ms;
    uint32_t barrier_ms; /* only pictures taken after this count */
    int32_t crossing_from_mm;
    uint16_t crossing_travel_mm;
    uint16_t crossing_speed_mm_s;
    uint32_t rx_crc;
    uint8_t rx_length;
    uint8_t rx_block_left; /* 0 between frames; 1 when the next byte is a COBS code */
    uint8_t rx[RV_DECISION_MESSAGE_SIZE];
    uint8_t link; /* a fault stays until the next message, so a wrapping clock revives nothing */
    uint8_t reported_status;
    bool has_decision;
    bool offer_spent;
} rv_client;

/* start_id must differ at each start: use a hardware random number or a boot counter. */
void rv_init(rv_client *client, uint32_t start_id, uint8_t options);

/* Take bytes from the line. True if they completed a message that was intact and in order. */
bool rv_feed_byte(rv_client *client, uint8_t byte, uint32_t now_ms);
bool rv_feed(rv_client *client, const uint8_t *bytes, size_t count, uint32_t now_ms);

/* How fast may I go forward now, in mm/s? Ask in every control cycle. */
uint16_t rv_allowed_speed(rv_client *client, uint32_t now_ms, int32_t odometry_mm);

/* Write the frame to send now, and return its length: 0 when none is due. The speed is negative when reversing. */
uint8_t rv_report(rv_client *client, uint32_t now_ms, int32_t odometry_mm, int16_t speed_mm_s,
                  uint8_t frame[RV_REPORT_SIZE]);

/* Begin the crossing on offer. True once, when it begins. */
bool rv_acknowledge(rv_client *client, uint16_t obstacle_id, uint32_t now_ms, int32_t odometry_mm);

/* Report the crossing done. */
void rv_finish(rv_client *client, uint32_t now_ms);

/* An operator lets the robot cross a listed obstacle that is on hold. False if the id is not listed. */
bool rv_release(rv_client *client, uint16_t obstacle_id);

/* Ask vision to keep its recording of this moment. */
void rv_bookmark(rv_client *client);

/* The newest message, however old; NULL before the first. It informs; only rv_allowed_speed() permits. */
const rv_decision_message *rv_decision(const rv_client *client);

/* RV_STATUS_*: the reason for the last answer of rv_allowed_speed(). */
uint8_t rv_status(const rv_client *client);

/* RV_PHASE_*, of the crossing. */
uint8_t rv_phase(const rv_client *client);

/* Frames dropped so far; wraps. */
uint16_t rv_rejected(const rv_client *client);

#ifdef __cplusplus
}
#endif

#endif
