/* An ATmega328P at 16 MHz in simavr, in lockstep with a test.
 * Each round reads a 16-bit count and that many bytes for the UART, runs 5 ms, and answers likewise. */
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdio.h>
#include <unistd.h>

#define HERTZ 16000000
#define CYCLES_PER_BYTE (HERTZ / 11520)

static uint8_t queue[1 << 16], answer[256];
static uint16_t queue_head, queue_tail, answer_size;
static int has_room = 1;

static void on_output(avr_irq_t *irq, uint32_t value, void *unused) { answer[answer_size++] = (uint8_t)value; }
static void on_room(avr_irq_t *irq, uint32_t value, void *room) { has_room = room != NULL; }

int main(int count, char **arguments)
{
    FILE *out = fdopen(dup(1), "wb");
    elf_firmware_t firmware = {0};
    avr_t *avr = avr_make_mcu_by_name("atmega328p");
    uint32_t quiet = 0;
    uint16_t size;

    dup2(2, 1); /* simavr prints */
    if (elf_read_firmware(arguments[1], &firmware)) {
        return 1;
    }
    firmware.frequency = HERTZ;
    avr_init(avr);
    avr_load_firmware(avr, &firmware);
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &quiet);
    avr_irq_t *uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
    avr_irq_register_notify(uart + UART_IRQ_OUTPUT, on_output, NULL);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XON, on_room, avr);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XOFF, on_room, NULL);

    for (avr_cycle_count_t end = 0, next_byte = 0; fread(&size, 2, 1, stdin) == 1; answer_size = 0) {
        while (size--) {
            queue[queue_head++] = (uint8_t)getchar();
        }
        for (end += HERTZ / 200; avr->cycle < end;) {
            if (avr->cycle >= next_byte && has_room && queue_tail != queue_head) {
                avr_raise_irq(uart + UART_IRQ_INPUT, queue[queue_tail++]);
                next_byte = avr->cycle + CYCLES_PER_BYTE;
            }
            if (avr_run(avr) != cpu_Running) {
                return 1;
            }
        }
        fwrite(&answer_size, 2, 1, out);
        fwrite(answer, 1, answer_size, out);
        fflush(out);
    }
    return 0;
}
