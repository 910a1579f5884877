/* The golden vectors: the result is the exit status, or on an AVR one byte from the UART. */
#include <stdint.h>

uint8_t rv_self_test(void);

#ifdef __AVR__
#include <avr/io.h>

int main(void)
{
    UCSR0B = 1 << TXEN0;
    UDR0 = rv_self_test();
    for (;;) {
    }
}
#else
int main(void)
{
    return rv_self_test();
}
#endif
