/* The CRC-32 of zlib. A table would be faster, and would cost 1 KiB of flash. */

SPINNEY_APART_ uint32_t spinney_crc_(const void *bytes, uint32_t length) {
    const uint8_t *byte = (const uint8_t *)bytes;
    uint32_t crc = 0xffffffffu;
    int bit;
    for (; length; length--) {
        crc ^= *byte++;
        for (bit = 0; bit < 8; bit++) crc = crc >> 1 ^ (0xedb88320u & (0 - (crc & 1)));
    }
    return ~crc;
}
