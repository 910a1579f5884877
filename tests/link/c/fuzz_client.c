/* A libFuzzer target for the C client. The input is a list of operations: a byte that picks one, then its operands. */
#include <stdlib.h>
#include <string.h>

#include "rv_vectors.h"

static rv_client client;
static uint32_t now_ms, odometry_mm, heard_ms;

static void feed(const uint8_t *bytes, size_t size)
{
    if (rv_feed(&client, bytes, size, now_ms)) {
        heard_ms = now_ms;
    }
}

static uint32_t crc32(const uint8_t *bytes, size_t size)
{
    uint32_t crc = UINT32_MAX;
    size_t bit;
    for (bit = 0; bit < 8 * size; bit++) {
        crc = crc >> 1 ^ ((crc ^ (uint32_t)bytes[bit / 8] >> bit % 8) & 1u) * 0xEDB88320u;
    }
    return ~crc;
}

/* With a true CRC, which a fuzzer would never find by itself. */
static void feed_framed(const uint8_t *payload, uint8_t size)
{
    uint8_t frame[UINT8_MAX + RV_FRAME_OVERHEAD] = {0};
    size_t index, next = size + RV_FRAME_OVERHEAD - 1u;

    memcpy(frame + 2, payload, size);
    rv_put_u32(frame + 2 + size, crc32(payload, size));
    for (index = next - 1; index > 0; index--) {
        if (frame[index] == 0) {
            frame[index] = (uint8_t)(next - index);
            next = index;
        }
    }
    feed(frame, size + RV_FRAME_OVERHEAD);
}

static void check_promises(void)
{
    const uint16_t speed = rv_allowed_speed(&client, now_ms, rv_signed(odometry_mm));
    const rv_decision_message *said = rv_decision(&client);

    if (speed == 0) {
        return;
    }
    if (!said || !said->live || !said->calibrated || said->controller_id != RV_VECTOR_START_ID ||
        now_ms - said->picture_ms >= said->valid_ms || now_ms - heard_ms >= RV_SILENCE_MS) {
        abort();
    }
    if (rv_phase(&client) == RV_PHASE_ACTIVE
            ? said->hint != RV_HINT_CROSS || speed > said->offer_speed_mm_s
            : said->state == RV_STATE_BLIND || speed > said->max_speed_mm_s ||
                  rv_signed(odometry_mm - (uint32_t)said->picture_odometry_mm) >= said->clear_mm) {
        abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *const end = data + size;
    uint8_t frame[RV_REPORT_SIZE];

    rv_init(&client, RV_VECTOR_START_ID, 0);
    now_ms = odometry_mm = 0;
    while (end - data >= 2) {
        const uint8_t operation = *data++, value = *data++;
        const uint8_t length = (uint8_t)(value < end - data ? value : end - data);
        const rv_vector *vector = &rv_vectors[value % RV_VECTOR_COUNT];
        const uint16_t offered = rv_decision(&client) ? rv_decision(&client)->offer_id : 0;

        switch (operation % 10) {
        case 0: feed(data, length); data += length; break;
        case 1: feed_framed(data, length); data += length; break;
        case 2: /* a short cut to the states in which it moves */
            now_ms = vector->now_ms;
            odometry_mm = (uint32_t)vector->odometry_mm;
            feed(vector->receive, vector->receive_size);
            break;
        case 3: now_ms += (uint32_t)value << operation / 10; break;
        case 4: odometry_mm += (uint32_t)(value - 128) << operation / 10; break;
        case 5: rv_acknowledge(&client, (uint16_t)(offered + value), now_ms, rv_signed(odometry_mm)); break;
        case 6: rv_finish(&client, now_ms); break;
        case 7: rv_release(&client, value); break;
        case 8: rv_bookmark(&client); break;
        default: rv_report(&client, now_ms, rv_signed(odometry_mm), (int16_t)((value - 128) * 256), frame); break;
        }
        check_promises();
    }
    return 0;
}
