/* Little-endian integers at any alignment, on a processor of either byte order. */
#ifndef RV_BYTES_H
#define RV_BYTES_H

#include <stdint.h>

/* Two's complement, without the cast whose result C leaves to the compiler. */
static inline int32_t rv_signed(uint32_t value)
{
    return value < 0x80000000u ? (int32_t)value : -(int32_t)~value - 1;
}

static inline uint16_t rv_get_u16(const uint8_t *at)
{
    return (uint16_t)((unsigned)at[1] << 8 | at[0]);
}

static inline int16_t rv_get_i16(const uint8_t *at)
{
    return (int16_t)((int32_t)(rv_get_u16(at) ^ 0x8000u) - 0x8000L);
}

static inline uint32_t rv_get_u32(const uint8_t *at)
{
    return (uint32_t)rv_get_u16(at + 2) << 16 | rv_get_u16(at);
}

static inline int32_t rv_get_i32(const uint8_t *at)
{
    return rv_signed(rv_get_u32(at));
}

static inline void rv_put_u16(uint8_t *at, uint16_t value)
{
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
}

static inline void rv_put_u32(uint8_t *at, uint32_t value)
{
    rv_put_u16(at, (uint16_t)value);
    rv_put_u16(at + 2, (uint16_t)(value >> 16));
}

#endif
