/* The link in an STM32Cube project. Set the UART to 115200 8N1, with circular DMA on RX and its interrupt on. */
#ifndef VISION_TASK_H
#define VISION_TASK_H

#include "main.h"
#include "rv_client.h"

/* start_id: from HAL_RNG_GenerateRandomNumber(), or a boot counter. options: 0 on a wire. */
void vision_start(UART_HandleTypeDef *uart, uint32_t start_id, uint8_t options);

/* Call from the main loop or one task, every few milliseconds. */
void vision_poll(void);

/* Yours to write. None of them may block. */
int32_t robot_odometry_mm(void);
int16_t robot_speed_mm_s(void);
void robot_drive_at_most(uint16_t limit_mm_s);
void robot_start_manoeuvre(uint8_t crossing, uint16_t travel_mm);
bool robot_manoeuvre_is_done(void);

#endif
