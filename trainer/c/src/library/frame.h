/* Reading bytes that nothing has checked yet, and the frame that models and test vectors share. */

typedef struct {
    spinney_at_ at, end;
} spinney_bytes_;

#define SPINNEY_LEFT_(bytes) ((size_t)((bytes).end - (bytes).at))

/* Takes `count` items of 2^shift bytes off the front, or gives null if there are fewer. */
SPINNEY_APART_ spinney_at_ spinney_take_(spinney_bytes_ *bytes, uint32_t count, unsigned shift) {
    spinney_at_ taken = bytes->at;
    if (count > SPINNEY_LEFT_(*bytes) >> shift) return 0;
    bytes->at += (size_t)count << shift;
    return taken;
}

/* Reads one of postcard's varints, of at most so many bits. It is no wider than a size or 32 bits. */
#if SIZE_MAX > 0xfffffffful
typedef size_t spinney_number_;
#else
typedef uint32_t spinney_number_;
#endif
SPINNEY_INLINE_ int spinney_take_number_(spinney_bytes_ *bytes, unsigned bits, spinney_number_ *number) {
    unsigned shift;
    *number = 0;
    for (shift = 0; shift < bits && bytes->at != bytes->end; shift += 7) {
        unsigned byte = *bytes->at++;
        *number |= (spinney_number_)(byte & 127) << shift;
        if (byte < 128) return shift + 7 < bits || !(byte >> (bits - shift));
    }
    return 0;
}

/* Takes a length and so many bytes, which run from the result up to `bytes->at`. */
SPINNEY_APART_ spinney_at_ spinney_take_string_(spinney_bytes_ *bytes) {
    spinney_number_ length;
    if (!spinney_take_number_(bytes, 8 * sizeof(size_t), &length) || length > SPINNEY_LEFT_(*bytes)) return 0;
    bytes->at += (size_t)length;
    return bytes->at - (size_t)length;
}

/* Checks a frame (magic, version, length, contents, checksum), and finds its contents. */
SPINNEY_INLINE_ int spinney_open_(spinney_at_ file, size_t length, uint32_t magic, unsigned newest, spinney_bytes_ *contents) {
    uint32_t own;
    if ((uintptr_t)file & 3) return SPINNEY_MISALIGNED;
    if (length < 8) return SPINNEY_TRUNCATED;
    if ((spinney_u32_(file) ^ magic) << 8) return SPINNEY_MAGIC;
    if (spinney_u8_(file + 3) - 1 >= newest) return SPINNEY_VERSION;
    own = spinney_u32_(file + 4);
    if (own > length) return SPINNEY_TRUNCATED;
    if (spinney_crc_(file, own) != SPINNEY_CRC_RESIDUE_) return SPINNEY_CHECKSUM;
    if (own < 12) return SPINNEY_MALFORMED;
    contents->at = file + 8;
    contents->end = file + (size_t)own - 4;
    return 0;
}
