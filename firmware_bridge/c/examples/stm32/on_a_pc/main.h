/* In place of STM32Cube's main.h: the few HAL names that vision_task.c uses. */
#ifndef MAIN_H
#define MAIN_H

#include <stdint.h>

enum { HAL_UART_STATE_READY, HAL_UART_STATE_BUSY_RX };

typedef struct {
    uint32_t remaining;
} DMA_HandleTypeDef;

typedef struct {
    DMA_HandleTypeDef *hdmarx;
    uint32_t gState;
    uint32_t RxState;
} UART_HandleTypeDef;

#define __HAL_DMA_GET_COUNTER(handle) ((handle)->remaining)

uint32_t HAL_GetTick(void);
void HAL_UART_Receive_DMA(UART_HandleTypeDef *uart, uint8_t *data, uint16_t size);
void HAL_UART_Transmit_IT(UART_HandleTypeDef *uart, const uint8_t *data, uint16_t size);

#endif
