/* Written by `python -m firmware_bridge.generate` from messages.py. Do not edit. */
#ifndef RV_MESSAGES_H
#define RV_MESSAGES_H

#include <stdbool.h>

#include "rv_bytes.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RV_VERSION 1u
#define RV_BAUD 115200u
#define RV_PERIOD_MS 50u
#define RV_SILENCE_MS 200u
#define RV_MAX_OBSTACLES 3u
#define RV_MAX_PAYLOAD 240u
#define RV_FRAME_OVERHEAD 7u
#define RV_START_ID_OFFSET 2u
#define RV_SEQUENCE_OFFSET 6u
#define RV_DECISION_MESSAGE_KIND 1u
#define RV_DECISION_MESSAGE_SIZE 71u
#define RV_CONTROLLER_MESSAGE_KIND 2u
#define RV_CONTROLLER_MESSAGE_SIZE 41u

enum {
    RV_LABEL_UNKNOWN = 0,
    RV_LABEL_INSULATOR = 1,
    RV_LABEL_TENSION_CLAMP = 2,
    RV_LABEL_SUSPENSION_CLAMP = 3,
    RV_LABEL_DAMPER = 4,
    RV_LABEL_SPACER = 5,
    RV_LABEL_SPLICE = 6,
    RV_LABEL_MARKER_BALL = 7,
    RV_LABEL_OTHER = 8
};

enum {
    RV_CROSSING_HOLD = 0,
    RV_CROSSING_ROLL_OVER = 1,
    RV_CROSSING_STEP_OVER = 2,
    RV_CROSSING_DEAD_END = 3
};

enum {
    RV_HEALTH_NO_PICTURE = 0,
    RV_HEALTH_OK = 1,
    RV_HEALTH_DARK = 2,
    RV_HEALTH_GLARE = 3,
    RV_HEALTH_BLURRED = 4,
    RV_HEALTH_FOGGED = 5,
    RV_HEALTH_COVERED = 6,
    RV_HEALTH_FROZEN = 7,
    RV_HEALTH_MOUNT_MOVED = 8,
    RV_HEALTH_NO_WIRE = 9
};

enum {
    RV_STATE_BLIND = 0,
    RV_STATE_CLEAR = 1,
    RV_STATE_OBSTACLE = 2
};

enum {
    RV_HINT_STOP = 0,
    RV_HINT_PROCEED = 1,
    RV_HINT_SLOW = 2,
    RV_HINT_CROSS = 3
};

enum {
    RV_DIRECTION_STILL = 0,
    RV_DIRECTION_FORWARD = 1,
    RV_DIRECTION_REVERSE = 2
};

enum {
    RV_PHASE_NONE = 0,
    RV_PHASE_ACTIVE = 1,
    RV_PHASE_DONE = 2
};

enum {
    RV_STATUS_NO_VISION = 0,
    RV_STATUS_GO = 1,
    RV_STATUS_CROSSING = 2,
    RV_STATUS_SILENT = 3,
    RV_STATUS_WRONG_VERSION = 4,
    RV_STATUS_UNPAIRED = 5,
    RV_STATUS_STALE = 6,
    RV_STATUS_BENCH = 7,
    RV_STATUS_UNCALIBRATED = 8,
    RV_STATUS_OLD_PICTURE = 9,
    RV_STATUS_TOLD_TO_STOP = 10,
    RV_STATUS_CLEAR_USED_UP = 11,
    RV_STATUS_TRAVEL_USED_UP = 12,
    RV_STATUS_OFFER_WITHDRAWN = 13
};

typedef struct {
    uint16_t id; /* Stays the same while this start of vision tracks it; never 0 */
    uint8_t label; /* RV_LABEL_*. `other` is a class that the user trained */
    uint8_t confidence_percent; /* In the label */
    uint16_t range_mm; /* Best estimate from the lens to its nearest point */
    uint8_t crossing; /* RV_CROSSING_*. How to pass it */
} rv_obstacle_entry;

typedef struct {
    uint32_t start_id; /* Random for each start of vision; never 0 */
    uint32_t sequence; /* One more in each message, repeats included */
    uint32_t controller_id; /* The controller start that the next two fields refer to; 0 if none is heard */
    uint32_t picture_ms; /* The controller's clock at the exposure, never later than the truth */
    int32_t picture_odometry_mm; /* The controller's odometry at the exposure */
    uint16_t valid_ms; /* The message holds until the picture is this old */
    uint16_t frame; /* Low bits of the frame's number in the recording */
    uint32_t model_id; /* Changes with any weight of the model */
    bool live; /* From the camera; 0 for bench data (replay, a video, a scenario) */
    bool calibrated; /* 0 when ranges rest on nominal optics and wire size */
    uint8_t health; /* RV_HEALTH_*. Of the picture */
    uint8_t state; /* RV_STATE_*. What is on our wire */
    uint8_t hint; /* RV_HINT_*. What to do now */
    bool insulator; /* An insulator string of our wire is in view */
    uint16_t clear_mm; /* Wire ahead of the lens that was seen bare; a lower bound */
    int16_t lens_to_wheel_mm; /* How far the leading wheel is ahead of the lens */
    uint16_t max_speed_mm_s; /* Lets the robot brake within `clear_mm` */
    uint16_t offer_id; /* The obstacle whose crossing may be acknowledged; 0 for none */
    uint8_t offer_crossing; /* RV_CROSSING_*. The manoeuvre on offer */
    uint16_t offer_speed_mm_s; /* Speed cap during that crossing */
    uint16_t offer_travel_mm; /* The most it may advance from the acknowledgement; 0 at a dead end */
    uint8_t obstacles_count;
    rv_obstacle_entry obstacles[3]; /* Nearest first */
} rv_decision_message;

typedef struct {
    uint32_t start_id; /* Different for each start of the controller; never 0 */
    uint32_t sequence; /* One more in each message */
    uint32_t vision_id; /* The start of vision heard last, whose obstacle ids are meant below; 0 if none */
    uint16_t echo_sequence; /* Low bits of the newest decision message's sequence */
    uint8_t echo_held_ms; /* Time since that message arrived; 255 for that or more */
    uint32_t clock_ms; /* The controller's clock */
    int32_t odometry_mm; /* Rises in the direction that the camera looks; any zero */
    uint16_t speed_mm_s; /* Measured, without sign */
    uint8_t direction; /* RV_DIRECTION_*. Of that speed */
    uint8_t phase; /* RV_PHASE_*. Of the crossing; `done` stays until the next one */
    uint16_t crossing_id; /* The obstacle that `phase` speaks of */
    uint16_t release_id; /* The obstacle whose hold an operator has released; 0 for none */
    uint8_t bookmark; /* One more for each moment that the recording should keep */
    uint16_t allowed_mm_s; /* The client's answer to how fast the robot may go */
    uint8_t status; /* RV_STATUS_*. The reason for that answer */
    bool accepts_bench; /* The firmware has opted in to bench data */
    bool accepts_uncalibrated; /* The firmware has opted in to uncalibrated data */
    uint16_t rejected; /* Frames that the controller has dropped, for any reason */
} rv_controller_message;

/* For rv_client.c. Unpack only a payload that has passed the check. */
bool rv_is_decision_message(const uint8_t *payload, uint8_t size);
void rv_unpack_decision_message(const uint8_t *payload, rv_decision_message *message);
void rv_pack_controller_message(uint8_t *payload, const rv_controller_message *message);

#ifdef __cplusplus
}
#endif

#endif
