#include "vision_task.h"

#define RING_SIZE 256u /* 22 ms of a saturated line */

static rv_client vision;
static UART_HandleTypeDef *port;
static uint8_t ring[RING_SIZE]; /* on a Cortex-M7, keep it in memory that is not cached */
static uint16_t ring_tail;
static uint8_t outgoing[RV_REPORT_SIZE];

void vision_start(UART_HandleTypeDef *uart, uint32_t start_id, uint8_t options)
{
    port = uart;
    rv_init(&vision, start_id, options);
}

static void receive(uint32_t now_ms)
{
    uint16_t head;

    /* True at the start, and after noise: the HAL ends a DMA reception on any line error. */
    if (port->RxState == HAL_UART_STATE_READY) {
        ring_tail = 0;
        HAL_UART_Receive_DMA(port, ring, RING_SIZE);
        return;
    }
    head = (uint16_t)((RING_SIZE - __HAL_DMA_GET_COUNTER(port->hdmarx)) % RING_SIZE);
    for (; ring_tail != head; ring_tail = (uint16_t)((ring_tail + 1u) % RING_SIZE)) {
        rv_feed_byte(&vision, ring[ring_tail], now_ms);
    }
}

void vision_poll(void)
{
    const uint32_t now_ms = HAL_GetTick();
    const int32_t odometry_mm = robot_odometry_mm();
    const rv_decision_message *decision;

    receive(now_ms);

    decision = rv_decision(&vision);
    if (decision && rv_acknowledge(&vision, decision->offer_id, now_ms, odometry_mm)) {
        robot_start_manoeuvre(decision->offer_crossing, decision->offer_travel_mm);
    } else if (rv_phase(&vision) == RV_PHASE_ACTIVE && robot_manoeuvre_is_done()) {
        rv_finish(&vision, now_ms);
    }
    robot_drive_at_most(rv_allowed_speed(&vision, now_ms, odometry_mm));

    if (port->gState == HAL_UART_STATE_READY) {
        const uint8_t size = rv_report(&vision, now_ms, odometry_mm, robot_speed_mm_s(), outgoing);
        if (size > 0) {
            HAL_UART_Transmit_IT(port, outgoing, size);
        }
    }
}
