/* The row of a window whose frames are of motion: each channel's level, swing and step, and then the frames in their order,
 * each with two numbers for each channel. Those are relative to how much the channel moves. */

SPINNEY_APART_ void spinney_relate_frames_(const int16_t *means, int16_t *row, const spinney_model_ *m) {
    unsigned count = SPINNEY_OF_(m, length), width = SPINNEY_OF_(m, width), channel, time;
    int32_t log_of_one = spinney_log_(count * count), log_of_a_step = spinney_log_(2 * (SPINNEY_OF_(m, frame) - 1));
    for (channel = 0; channel < width; channel++, means += count) {
        const int16_t *travels = means + width * count;
        int16_t *place = row + SPINNEY_SUMMARIES_ * channel;
        int32_t sum = 0, logs = 0, log, gain;
        /* The mean distance is half a count greater, so that a still channel has one too. */
        uint32_t spread = count * count / 2;
        unsigned shift;
        for (time = 0; time < count; time++) sum += means[time], logs += travels[time];
        /* Distances from the level are exact, since they are counted in parts of which a count has `count`. */
#define SPINNEY_DISTANCE_ (means[time] * (int32_t)count - sum)
        for (time = 0; time < count; time++) spread += (uint32_t)(SPINNEY_DISTANCE_ < 0 ? -SPINNEY_DISTANCE_ : SPINNEY_DISTANCE_);
        log = spinney_log_(spread);
        /* No distance is more than half of the spread, so no product passes 2^29. */
        shift = log >> 8 > 14 ? (unsigned)(log >> 8) - 14 : 0;
        gain = (int32_t)(((uint32_t)count << 22) / (spread >> shift));
        /* With no mean under zero, division rounds down. */
        place[0] = (int16_t)((int32_t)(((uint32_t)sum + ((uint32_t)count << 15)) / count) - 0x8000l);
        place[1] = (int16_t)(log -= log_of_one);
        log += log_of_a_step;
        place[2] = (int16_t)((int32_t)((uint32_t)logs / count) - log);
        for (time = 0; time < count; time++) {
            place = row + (SPINNEY_SUMMARIES_ + 2 * time) * width + 2 * channel;
            place[0] = (int16_t)((SPINNEY_DISTANCE_ >> shift) * gain >> 14);
            place[1] = (int16_t)(travels[time] - log);
        }
    }
}
