/* Learning in place. A baseline is a magic word, the checksum of its model's region, the number of rows that it has
 * seen, two words for each level, and its own checksum. */

SPINNEY_INLINE_ unsigned spinney_baseline_words_(const spinney_model_ *m) {
    return 4 + 2 * SPINNEY_OF_(m, region_levels);
}

SPINNEY_INLINE_ uint32_t spinney_baseline_checksum_(const spinney_model_ *m, const uint32_t *baseline) {
    return spinney_crc_(baseline, 4 * (uint32_t)(spinney_baseline_words_(m) - 1));
}

static inline void spinney_start_baseline_(const spinney_model_ *m, uint32_t *baseline) {
    unsigned i, last = spinney_baseline_words_(m) - 1;
    baseline[0] = SPINNEY_BASELINE_MAGIC_;
    baseline[1] = SPINNEY_WIDE_(m, region_checksum);
    for (i = 2; i < last; i++) ((volatile uint32_t *)baseline)[i] = 0;
    baseline[last] = spinney_baseline_checksum_(m, baseline);
}

static inline int spinney_is_baseline_(const spinney_model_ *m, const uint32_t *baseline) {
    return baseline[0] == SPINNEY_BASELINE_MAGIC_ && baseline[1] == SPINNEY_WIDE_(m, region_checksum) &&
           baseline[spinney_baseline_words_(m) - 1] == spinney_baseline_checksum_(m, baseline);
}

SPINNEY_INLINE_ uint32_t spinney_towards_(uint32_t mean, uint32_t value, uint32_t seen) {
    return mean + (uint32_t)((int32_t)(value - mean) / (int32_t)seen);
}

/* Moves each level's mean shift and mean deviation towards this row's. */
SPINNEY_INLINE_ void spinney_learn_(const spinney_model_ *m, const void *row, int floats, uint32_t *baseline) {
    uint16_t levels[SPINNEY_ROOM_(region_levels)];
    uint32_t *moved = baseline + 3, seen = baseline[2] < 4096 ? baseline[2] + 1 : 4096;
    spinney_at_ part;
    unsigned i;
    spinney_nearest_(m, row, floats, moved, levels, &part);
    for (i = 0; i < SPINNEY_OF_(m, region_levels); i++, moved += 2, part += 4) {
        uint16_t level = spinney_region_level_(m, row, floats, i);
        uint32_t spread, narrowing;
        moved[0] = spinney_towards_(moved[0], ((uint32_t)level - spinney_u16_(part)) * 256, seen);
        spread = spinney_towards_(moved[1] >> 8, 64 * spinney_remoteness_(spinney_shifted_(level, moved[0]), part, 0), seen);
        narrowing = 0x100000u / (spread > 4096 ? spread : 4096);
        moved[1] = spread << 8 | (256 - (narrowing ? narrowing : 1));
    }
    baseline[2] = seen;
    *moved = spinney_baseline_checksum_(m, baseline);
}
