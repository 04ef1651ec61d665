/* Sums that one window hands on to the next, for the samples that both have. Each is two words. */

/* Where they are kept, in the order in which a window asks for them. Those for which there is no room are found afresh. */
typedef struct {
    spinney_work_ *next, *end;
    int is_kept; /* whether the window before this one was measured, and left its sums */
} spinney_carry_;

SPINNEY_APART_ uint64_t spinney_carried_(const int16_t *x, spinney_carry_ *carry, int setting, spinney_additive_ *pass, const spinney_model_ *m) {
    unsigned length = SPINNEY_OF_(m, length), hop = SPINNEY_OF_(m, hop), known = 0;
    spinney_work_ *place = carry->next;
    uint64_t total = 0, later; /* The next window has all but the first hop. */
    if (place == carry->end) return pass(x, length, setting);
    carry->next += 2;
    if (carry->is_kept) total = (uint64_t)(uint32_t)place[1] << 32 | (uint32_t)place[0], known = length - hop;
    if (known > hop) {
        total += pass(x + known, hop, setting);
        later = total - pass(x, hop, setting);
    } else {
        if (known < hop) total += pass(x + known, hop - known, setting);
        total += later = pass(x + hop, length - hop, setting);
    }
    place[0] = (int32_t)(uint32_t)later;
    place[1] = (int32_t)(uint32_t)(later >> 32);
    return total;
}

/* What a pass gives for the whole window. */
SPINNEY_INLINE_ uint64_t spinney_total_(const spinney_model_ *m, spinney_carry_ *carry, spinney_additive_ *pass, const int16_t *x, int setting) {
    return SPINNEY_OF_(m, carried) ? spinney_carried_(x, carry, setting, pass, m) : pass(x, SPINNEY_OF_(m, length), setting);
}
