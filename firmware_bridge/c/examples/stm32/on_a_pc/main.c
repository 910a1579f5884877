/* Runs vision_task.c on Linux or macOS, with imaginary wheels. It prints the path of its serial port, a pty.
 * With the argument `bench` it opts in to bench and uncalibrated data. */
#define _XOPEN_SOURCE 700
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "vision_task.h"

static int line;
static uint8_t *dma_ring;
static uint16_t dma_size;
static int64_t odometry_um;
static uint16_t speed_mm_s;
static int32_t manoeuvre_ends_mm;
static uint32_t manoeuvre_began_ms;

uint32_t HAL_GetTick(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)now.tv_sec * 1000u + (uint32_t)(now.tv_nsec / 1000000);
}

void HAL_UART_Receive_DMA(UART_HandleTypeDef *uart, uint8_t *data, uint16_t size)
{
    dma_ring = data;
    uart->hdmarx->remaining = dma_size = size;
    uart->RxState = HAL_UART_STATE_BUSY_RX;
}

void HAL_UART_Transmit_IT(UART_HandleTypeDef *uart, const uint8_t *data, uint16_t size)
{
    const ssize_t sent = write(line, data, size); /* like a UART, it does not wait for a listener */
    (void)sent;
    (void)uart;
}

int32_t robot_odometry_mm(void) { return (int32_t)(odometry_um / 1000); }
int16_t robot_speed_mm_s(void) { return (int16_t)speed_mm_s; }
void robot_drive_at_most(uint16_t limit_mm_s) { speed_mm_s = limit_mm_s; }

void robot_start_manoeuvre(uint8_t crossing, uint16_t travel_mm)
{
    (void)crossing;
    manoeuvre_ends_mm = robot_odometry_mm() + travel_mm;
    manoeuvre_began_ms = HAL_GetTick();
}

bool robot_manoeuvre_is_done(void)
{
    return robot_odometry_mm() >= manoeuvre_ends_mm && HAL_GetTick() - manoeuvre_began_ms >= 1000;
}

static bool open_line(void)
{
    struct termios mode;
    int far_end;

    line = posix_openpt(O_RDWR | O_NOCTTY);
    if (line < 0 || grantpt(line) || unlockpt(line) || fcntl(line, F_SETFL, O_NONBLOCK)) {
        return false;
    }
    far_end = open(ptsname(line), O_RDWR | O_NOCTTY); /* stays open, so that users of the port may come and go */
    if (tcgetattr(far_end, &mode)) {
        return false;
    }
    mode.c_iflag = mode.c_oflag = mode.c_lflag = 0;
    return tcsetattr(far_end, TCSANOW, &mode) == 0;
}

int main(int count, char **arguments)
{
    DMA_HandleTypeDef dma = {0};
    UART_HandleTypeDef uart = {&dma, HAL_UART_STATE_READY, HAL_UART_STATE_READY};
    const bool bench = count > 1 && strcmp(arguments[1], "bench") == 0;
    uint32_t last_ms = HAL_GetTick();

    if (!open_line()) {
        perror("cannot open a pty");
        return 1;
    }
    puts(ptsname(line));
    fflush(stdout);
    vision_start(&uart, last_ms ^ (uint32_t)getpid() << 16, bench ? RV_ACCEPT_BENCH | RV_ACCEPT_UNCALIBRATED : 0);
    for (;;) {
        struct pollfd waiting = {line, POLLIN, 0};
        const uint32_t now_ms = HAL_GetTick();
        ssize_t size;

        odometry_um += (int64_t)speed_mm_s * (now_ms - last_ms);
        last_ms = now_ms;
        vision_poll();
        poll(&waiting, 1, 2);
        size = read(line, dma_ring + dma_size - dma.remaining, dma.remaining < 64 ? dma.remaining : 64);
        if (size > 0) {
            dma.remaining = dma.remaining > (uint32_t)size ? dma.remaining - (uint32_t)size : dma_size;
        }
    }
}
