#include "rv_client.h"

#define CRC_SIZE 4u
#define CRC_START 0xFFFFFFFFu
#define CRC_RESIDUE 0xDEBB20E3u /* what any payload followed by its own CRC leaves in the register */
#define LONGEST_BODY (RV_MAX_PAYLOAD + CRC_SIZE)
#define HAS_NEWS 0xFFu /* as reported_status: equal to no status */

/* Bit by bit: a table would take a quarter of the flash budget. */
static uint32_t crc_step(uint32_t crc, uint8_t byte)
{
    uint8_t bit;
    crc ^= byte;
    for (bit = 0; bit < 8; bit++) {
        crc = (crc & 1u) ? (crc >> 1) ^ 0xEDB88320u : crc >> 1;
    }
    return crc;
}

static int32_t travelled_mm(int32_t from_mm, int32_t to_mm)
{
    return rv_signed((uint32_t)to_mm - (uint32_t)from_mm);
}

static bool offers(const rv_client *client, uint16_t obstacle_id)
{
    return obstacle_id != 0 && client->decision.hint == RV_HINT_CROSS && client->decision.offer_id == obstacle_id;
}

/* RV_STATUS_GO if the newest message may be acted on, or else why not. */
static uint8_t trust(rv_client *client, uint32_t now_ms)
{
    const rv_decision_message *decision = &client->decision;
    uint32_t age_ms;

    if (now_ms - client->barrier_ms > UINT16_MAX) {
        client->barrier_ms = now_ms - UINT16_MAX; /* trails the clock, which would otherwise lap it */
    }
    if ((client->link == RV_STATUS_GO || client->link == RV_STATUS_STALE) &&
        now_ms - client->heard_ms >= RV_SILENCE_MS) {
        client->link = RV_STATUS_SILENT;
    }
    if (client->link != RV_STATUS_GO) {
        return client->link;
    }
    if (decision->controller_id != client->report.start_id) {
        return RV_STATUS_UNPAIRED;
    }
    age_ms = now_ms - decision->picture_ms; /* huge for a picture from the future */
    if (age_ms >= decision->valid_ms) {
        client->link = RV_STATUS_STALE;
        return RV_STATUS_STALE;
    }
    if (!decision->live && !client->report.accepts_bench) {
        return RV_STATUS_BENCH;
    }
    if (!decision->calibrated && !client->report.accepts_uncalibrated) {
        return RV_STATUS_UNCALIBRATED;
    }
    return age_ms < now_ms - client->barrier_ms ? RV_STATUS_GO : RV_STATUS_OLD_PICTURE;
}

static uint8_t judge(rv_client *client, uint32_t now_ms, int32_t odometry_mm)
{
    const rv_decision_message *decision = &client->decision;
    const uint8_t status = trust(client, now_ms);
    int32_t room_mm = decision->clear_mm;

    if (status != RV_STATUS_GO) {
        return status;
    }
    if (client->report.phase == RV_PHASE_ACTIVE) {
        if (!offers(client, client->report.crossing_id)) {
            return RV_STATUS_OFFER_WITHDRAWN;
        }
        if (client->crossing_travel_mm == 0 ||
            travelled_mm(client->crossing_from_mm, odometry_mm) >= (int32_t)client->crossing_travel_mm) {
            return RV_STATUS_TRAVEL_USED_UP;
        }
        return RV_STATUS_CROSSING;
    }
    if (decision->state == RV_STATE_BLIND || decision->max_speed_mm_s == 0 ||
        (decision->hint != RV_HINT_PROCEED && decision->hint != RV_HINT_SLOW)) {
        return RV_STATUS_TOLD_TO_STOP;
    }
    if (decision->lens_to_wheel_mm > 0) { /* a lens that leads arrives first */
        room_mm -= decision->lens_to_wheel_mm;
    }
    return travelled_mm(decision->picture_odometry_mm, odometry_mm) < room_mm ? RV_STATUS_GO : RV_STATUS_CLEAR_USED_UP;
}

static bool accept_payload(rv_client *client, uint8_t size, uint32_t now_ms)
{
    if (client->rx[0] != RV_VERSION) {
        client->link = RV_STATUS_WRONG_VERSION;
        return false;
    }
    if (!rv_is_decision_message(client->rx, size)) {
        return false;
    }
    if (client->has_decision) {
        if (rv_get_u32(client->rx + RV_START_ID_OFFSET) != client->decision.start_id) {
            /* The new start numbers its obstacles afresh. The barrier also defeats a replay of an earlier start. */
            client->barrier_ms = now_ms;
            client->report.crossing_id = 0;
            client->report.release_id = 0;
            client->offer_spent = false;
            if (client->report.phase == RV_PHASE_DONE) {
                client->report.phase = RV_PHASE_NONE;
            }
        } else if (rv_signed(rv_get_u32(client->rx + RV_SEQUENCE_OFFSET) - client->decision.sequence) <= 0) {
            return false;
        }
    }
    rv_unpack_decision_message(client->rx, &client->decision);
    client->has_decision = true;
    client->heard_ms = now_ms;
    client->link = RV_STATUS_GO;
    if (trust(client, now_ms) == RV_STATUS_GO && !offers(client, client->report.crossing_id)) {
        client->offer_spent = false;
    }
    return true;
}

static bool end_frame(rv_client *client, uint32_t now_ms)
{
    const bool intact = client->rx_block_left == 1 && client->rx_crc == CRC_RESIDUE &&
                        client->rx_length > CRC_SIZE && client->rx_length <= LONGEST_BODY;
    client->rx_block_left = 0;
    if (intact && accept_payload(client, (uint8_t)(client->rx_length - CRC_SIZE), now_ms)) {
        return true;
    }
    client->report.rejected++;
    return false;
}

void rv_init(rv_client *client, uint32_t start_id, uint8_t options)
{
    unsigned char *bytes = (unsigned char *)client;
    size_t index;
    for (index = 0; index < sizeof *client; index++) {
        bytes[index] = 0;
    }
    client->report.start_id = start_id ? start_id : 1u; /* 0 stands for nobody */
    client->report.accepts_bench = (options & RV_ACCEPT_BENCH) != 0;
    client->report.accepts_uncalibrated = (options & RV_ACCEPT_UNCALIBRATED) != 0;
    client->reported_status = HAS_NEWS;
}

/* Decodes and checks as bytes come, so a longer frame of another version is recognised without room to store it. */
bool rv_feed_byte(rv_client *client, uint8_t byte, uint32_t now_ms)
{
    if (byte == 0) {
        return client->rx_block_left != 0 && end_frame(client, now_ms);
    }
    if (client->rx_block_left == 0) {
        client->rx_block_left = byte;
        client->rx_length = 0;
        client->rx_crc = CRC_START;
        return false;
    }
    if (--client->rx_block_left == 0) { /* a code stands for a zero; 0xFF would not, but needs too long a frame */
        client->rx_block_left = byte;
        byte = 0;
    }
    if (client->rx_length < sizeof client->rx) {
        client->rx[client->rx_length] = byte;
    }
    if (client->rx_length <= LONGEST_BODY) {
        client->rx_length++;
    }
    client->rx_crc = crc_step(client->rx_crc, byte);
    return false;
}

bool rv_feed(rv_client *client, const uint8_t *bytes, size_t count, uint32_t now_ms)
{
    bool accepted = false;
    for (; count > 0; count--) {
        if (rv_feed_byte(client, *bytes++, now_ms)) {
            accepted = true;
        }
    }
    return accepted;
}

uint16_t rv_allowed_speed(rv_client *client, uint32_t now_ms, int32_t odometry_mm)
{
    client->report.status = judge(client, now_ms, odometry_mm);
    if (client->report.status == RV_STATUS_CROSSING) {
        const uint16_t offered_mm_s = client->decision.offer_speed_mm_s;
        return offered_mm_s < client->crossing_speed_mm_s ? offered_mm_s : client->crossing_speed_mm_s;
    }
    return client->report.status == RV_STATUS_GO ? client->decision.max_speed_mm_s : 0;
}

/* The payload is at frame[2]. Appends its CRC, and then COBS in place: each zero becomes the distance to the next. */
static void seal(uint8_t frame[RV_REPORT_SIZE])
{
    uint32_t crc = CRC_START;
    uint8_t index;
    uint8_t distance = 1;

    for (index = 2; index < 2 + RV_CONTROLLER_MESSAGE_SIZE; index++) {
        crc = crc_step(crc, frame[index]);
    }
    rv_put_u32(frame + index, ~crc);
    frame[0] = frame[1] = frame[RV_REPORT_SIZE - 1] = 0;
    for (index = RV_REPORT_SIZE - 2; index > 0; index--, distance++) {
        if (frame[index] == 0) {
            frame[index] = distance;
            distance = 0;
        }
    }
}

uint8_t rv_report(rv_client *client, uint32_t now_ms, int32_t odometry_mm, int16_t speed_mm_s,
                  uint8_t frame[RV_REPORT_SIZE])
{
    rv_controller_message *report = &client->report;

    report->allowed_mm_s = rv_allowed_speed(client, now_ms, odometry_mm);
    if (report->status == client->reported_status && now_ms - report->clock_ms < RV_PERIOD_MS) {
        return 0;
    }
    client->reported_status = report->status;
    report->sequence++;
    report->vision_id = client->decision.start_id;
    report->echo_sequence = (uint16_t)client->decision.sequence;
    report->echo_held_ms = (uint8_t)(now_ms - client->heard_ms < UINT8_MAX ? now_ms - client->heard_ms : UINT8_MAX);
    report->clock_ms = now_ms;
    report->odometry_mm = odometry_mm;
    report->speed_mm_s = (uint16_t)(speed_mm_s < 0 ? -(int32_t)speed_mm_s : speed_mm_s);
    report->direction = (uint8_t)(speed_mm_s > 0   ? RV_DIRECTION_FORWARD
                                  : speed_mm_s < 0 ? RV_DIRECTION_REVERSE
                                                   : RV_DIRECTION_STILL);
    rv_pack_controller_message(frame + 2, report);
    seal(frame);
    return RV_REPORT_SIZE;
}

bool rv_acknowledge(rv_client *client, uint16_t obstacle_id, uint32_t now_ms, int32_t odometry_mm)
{
    if (trust(client, now_ms) != RV_STATUS_GO || client->report.phase == RV_PHASE_ACTIVE || client->offer_spent ||
        !offers(client, obstacle_id)) {
        return false;
    }
    client->report.phase = RV_PHASE_ACTIVE;
    client->report.crossing_id = obstacle_id;
    client->crossing_from_mm = odometry_mm;
    client->crossing_travel_mm = client->decision.offer_travel_mm;
    client->crossing_speed_mm_s = client->decision.offer_speed_mm_s;
    client->reported_status = HAS_NEWS;
    return true;
}

void rv_finish(rv_client *client, uint32_t now_ms)
{
    if (client->report.phase == RV_PHASE_ACTIVE) {
        client->report.phase = RV_PHASE_DONE;
        client->report.release_id = 0;
        client->barrier_ms = now_ms;
        /* Vision repeats the offer until it hears of this. Taking it again would double the travel. */
        client->offer_spent = client->report.crossing_id != 0;
        client->reported_status = HAS_NEWS;
    }
}

bool rv_release(rv_client *client, uint16_t obstacle_id)
{
    uint8_t index;
    for (index = 0; index < client->decision.obstacles_count; index++) {
        if (client->decision.obstacles[index].id == obstacle_id) {
            client->report.release_id = obstacle_id;
            client->reported_status = HAS_NEWS;
            return true;
        }
    }
    return false;
}

void rv_bookmark(rv_client *client)
{
    client->report.bookmark++;
    client->reported_status = HAS_NEWS;
}

const rv_decision_message *rv_decision(const rv_client *client)
{
    return client->has_decision ? &client->decision : NULL;
}

uint8_t rv_status(const rv_client *client)
{
    return client->report.status;
}

uint8_t rv_phase(const rv_client *client)
{
    return client->report.phase;
}

uint16_t rv_rejected(const rv_client *client)
{
    return client->report.rejected;
}
