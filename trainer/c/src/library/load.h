/* Loading a blob. It accepts what the Rust runtime accepts, and refuses the rest with the same error. */

SPINNEY_INLINE_ int spinney_is_recipe_(const spinney_model *m, spinney_at_ recipe) {
    unsigned kind = recipe[0], fraction = recipe[2], detail = recipe[3], segment = recipe[4], blocks = (unsigned)m->length_ >> (segment & 15);
    if (recipe[1] >= m->channels) return 0;
    if (kind == SPINNEY_SPECTRUM_) return segment - 2 <= 6 && detail <= fraction && fraction <= 1u << (segment - 1);
    if (fraction > SPINNEY_MAX_FRACTION_) return 0;
    if (kind == SPINNEY_BAND_) return segment - 2 <= 6 && blocks > 0;
    if (kind == SPINNEY_CORRELATION_) return detail < m->channels;
    if (kind == SPINNEY_ROUGHNESS_) return segment <= 8 && blocks > 1;
    if (kind == SPINNEY_SLICE_) return detail < segment && segment >= 4 && segment <= m->length_;
    return kind < SPINNEY_SPECTRUM_;
}

/* Frames are their kind, the samples in one, and how many a window and a hop have. Only a convolution reads those of motion. */
SPINNEY_INLINE_ int spinney_check_frames_(spinney_model *m) {
    spinney_at_ at;
    unsigned kind = spinney_section_(m, SPINNEY_FRAMES_TAG_, &at) >= 2 ? spinney_u16_(at) : 0;
    m->length_ = m->intake_ = m->window;
    m->advance_ = m->intake_hop_ = m->hop;
    if (kind > SPINNEY_MOTION_ || SPINNEY_BODY_IS_(m, CONVOLUTION) != (kind == SPINNEY_MOTION_)) return 0;
    if (kind) {
        uint32_t size = m->frame_ = (uint16_t)spinney_u16_(at + 2);
        m->frame_kind_ = (uint8_t)kind;
        m->length_ = (uint16_t)spinney_u16_(at + 4);
        m->advance_ = (uint16_t)spinney_u16_(at + 6);
        if (size < 2 || size * m->length_ > m->window || !m->advance_) return 0;
        if (size * m->length_ == m->window && size * m->advance_ == m->hop) m->intake_ = m->intake_hop_ = m->frame_;
    }
    if (SPINNEY_BODY_IS_(m, CONVOLUTION) && (m->length_ > SPINNEY_MOST_FRAMES_OF_MOTION_ || m->features != m->channels * (SPINNEY_SUMMARIES_ + 2u * m->length_))) return 0;
    return m->length_ >= SPINNEY_FEWEST_FRAMES_;
}

/* A plan is its channels, its vote, its length and its hop, an exponent for each channel, and the recipes. */
SPINNEY_INLINE_ int spinney_check_plan_(spinney_model *m, spinney_bytes_ *plan) {
    spinney_at_ at = spinney_take_(plan, 6, 0);
    unsigned left;
    if (!at || !spinney_take_(plan, at[0] + (SPINNEY_BODY_IS_(m, CONVOLUTION) ? 0 : 5 * (uint32_t)m->features), 0)) return 0;
    m->width_ = m->channels = at[0];
    m->vote_ = at[1];
    m->window = (uint16_t)(at[2] | (unsigned)at[3] << 8);
    m->hop = (uint16_t)(at[4] | (unsigned)at[5] << 8);
    if (m->window > SPINNEY_MAX_LENGTH_ || !m->hop) return 0;
    if (m->vote_ - 1u >= SPINNEY_MAX_VOTE_ || m->channels - 1u >= SPINNEY_MAX_CHANNELS_ || !spinney_check_frames_(m)) return 0;
    m->plan_ = at += 6;
    for (left = m->channels; left; left--) {
        if ((uint8_t)(*at++ + SPINNEY_MAX_SCALE_) > 2 * SPINNEY_MAX_SCALE_) return 0;
    }
    for (; !SPINNEY_BODY_IS_(m, CONVOLUTION) && at != plan->at; at += 5) {
        if (!spinney_is_recipe_(m, at)) return 0;
        if (at[0] >= SPINNEY_MEAN_) m->summed_ |= at[0] == SPINNEY_BALANCE_ ? 0xffffffffu : (uint32_t)1 << at[1];
        if (at[0] == SPINNEY_CORRELATION_) m->summed_ |= (uint32_t)1 << at[3];
    }
    m->scale_words_ = spinney_section_(m, SPINNEY_SCALES_TAG_, &m->scales_);
    m->event_words_ = spinney_section_(m, SPINNEY_EVENTS_TAG_, &m->events_);
    return 1;
}

SPINNEY_INLINE_ int spinney_check_region_(spinney_model *m, uint32_t inputs) {
    spinney_bytes_ rest;
    spinney_at_ term;
    m->region_words_ = spinney_section_(m, SPINNEY_REGION_TAG_, &m->region_);
    if (m->classes > (m->output_ ? SPINNEY_ROOM_(classes) : 0) || m->region_words_ < 3) return 0;
    rest.at = m->region_ + 12;
    rest.end = m->region_ + 4 * (size_t)m->region_words_;
    m->region_levels_ = (uint16_t)spinney_u16_(m->region_);
    if (!spinney_model_unit_(m) || spinney_all_levels_(m) > SPINNEY_ROOM_(region_levels) || !spinney_take_levels_(&rest, m->region_levels_, inputs)) return 0;
    if (!(term = spinney_take_(&rest, SPINNEY_TERMS_ * SPINNEY_WIDE_(m, residuals), 2))) return 0;
    for (; term != rest.at; term += 4) {
        if (spinney_u16_(term) >= m->region_levels_) return 0;
    }
    while (spinney_take_(&rest, 1u + spinney_all_levels_(m), 2)) m->centres_++;
    return m->centres_ != 0;
}

/* The checks whose only error is SPINNEY_MALFORMED. */
SPINNEY_INLINE_ int spinney_check_model_(spinney_model *m, spinney_bytes_ *body, spinney_bytes_ *plan) {
    uint32_t inputs = m->width_ = m->features;
    unsigned both = SPINNEY_VOTES_ | SPINNEY_VECTORS_;
    if (m->output_ > SPINNEY_SOFTMAX_ || m->scores - 1u >= (m->output_ <= SPINNEY_SIGMOID_ ? 1u : SPINNEY_ROOM_(classes))) return 0;
    if (m->flags_ > SPINNEY_KNOWN_FLAGS_ || (m->flags_ & both) == both) return 0;
    if (m->exponent_ < SPINNEY_MIN_EXPONENT_ || m->exponent_ > SPINNEY_MAX_EXPONENT_) return 0;
    if (SPINNEY_HAS_(WINDOWS) && plan->at != plan->end) {
        if (!spinney_check_plan_(m, plan)) return 0;
    } else if (SPINNEY_WIDE_(m, rule_words)) {
        m->row_rules_ = 1;
        inputs += spinney_u16_(m->rules_ + 2);
    }
    if (!(m->bias_ = spinney_take_(body, m->scores, 2))) return 0;
    if (SPINNEY_IS_GUARDED_(m) ? !spinney_check_region_(m, inputs) : m->flags_ & SPINNEY_EXTRA_CLASS_) return 0;
    m->shape_ = body->at;
    if (SPINNEY_BODY_IS_(m, FIXED)) return spinney_check_fixed_(m, body, inputs);
    if (SPINNEY_BODY_IS_(m, PACKED)) return spinney_check_packed_(m, body, inputs);
    if (SPINNEY_BODY_IS_(m, LINEAR)) return spinney_check_terms_(m, body, inputs);
    if (SPINNEY_BODY_IS_(m, REGULAR)) return spinney_check_regular_(m, body, inputs);
    if (SPINNEY_BODY_IS_(m, NETWORK)) return spinney_check_network_(m, body, inputs);
    if (SPINNEY_BODY_IS_(m, CONVOLUTION)) return !SPINNEY_OF_(m, row_rules) && spinney_check_convolution_(m, body);
    /* That leaves a detector, which scores one class. */
    return m->scores == 1 && m->output_ > SPINNEY_SIGMOID_;
}

/* A model's contents are its labels, its body, and any sections. */
SPINNEY_INLINE_ int spinney_read_(spinney_model *m, spinney_at_ file, size_t length) {
    spinney_bytes_ rest, body;
    spinney_at_ at;
    uint32_t classes;
    int error = spinney_open_(file, length, SPINNEY_MODEL_MAGIC_, SPINNEY_MODEL_VERSION_, &rest);
    if (error) return error;
    /* By bytes, since the last word of a forged blob may not be aligned. */
    if (SPINNEY_HAS_(WINDOWS)) m->checksum_ = spinney_crc_(rest.end, 4);
    if (!(m->labels_ = spinney_take_string_(&rest))) return SPINNEY_MALFORMED;
    m->labels_end_ = rest.at;
    if (!(body.at = spinney_take_string_(&rest))) return SPINNEY_MALFORMED;
    m->sections_ = body.end = rest.at;
    if (((uintptr_t)body.at | (uintptr_t)body.end) & 3 || !(at = spinney_take_(&body, 5, 2))) return SPINNEY_MALFORMED;
    m->layout_ = at[0];
    m->output_ = at[1];
    m->flags_ = at[2];
    m->exponent_ = (int8_t)at[3];
    m->features = (uint16_t)spinney_u16_(at + 4);
    m->scores = (uint16_t)spinney_u16_(at + 6);
    m->members_ = spinney_u32_(at + 8);
    m->fingerprint = spinney_u32_(at + 16);

    while ((at = spinney_take_(&rest, 1, 2)) != 0) {
        if (!spinney_take_(&rest, spinney_u32_(at) >> 8, 2)) return SPINNEY_MALFORMED;
        if (*at > SPINNEY_REQUIRED_TAG_ + SPINNEY_LAST_TAG_) return SPINNEY_VERSION;
    }
    m->sections_end_ = rest.at;
    if (m->layout_ > SPINNEY_LAST_LAYOUT_) return SPINNEY_VERSION;
    if (!(SPINNEY_BODIES_ >> m->layout_ & 1) || (!SPINNEY_HAS_(REGIONS) && m->flags_ & SPINNEY_GUARDED_)) return SPINNEY_OTHER_KIND;

    classes = (uint32_t)(m->output_ <= SPINNEY_SIGMOID_ ? 2u * m->output_ : m->scores) + ((unsigned)m->flags_ >> 5 & 1u);
    m->classes = (uint16_t)classes;
    rest.at = m->labels_;
    rest.end = m->labels_end_;
    for (; classes; classes--) {
        if (!spinney_take_string_(&rest)) return SPINNEY_MALFORMED;
    }
    /* In version 1, a 1 and the window's plan follow the labels. */
    if (rest.at != rest.end && *rest.at) {
        if (*rest.at++ != SPINNEY_WINDOW_MARKER_) return SPINNEY_VERSION;
    } else {
        size_t words = (size_t)spinney_section_(m, SPINNEY_WINDOW_TAG_, &rest.at);
        rest.end = rest.at + 4 * words;
    }
    m->rule_words_ = spinney_section_(m, SPINNEY_INPUTS_TAG_, &m->rules_);
    if ((!SPINNEY_HAS_(WINDOWS) && rest.at != rest.end) || (!SPINNEY_HAS_(SENTINELS) && m->rule_words_)) return SPINNEY_OTHER_KIND;
    return spinney_check_model_(m, &body, &rest) ? 0 : SPINNEY_MALFORMED;
}

/* Volatile, or this becomes a call of memset. */
SPINNEY_APART_ void spinney_clear_(void *start, size_t bytes) {
    while (bytes) ((volatile uint8_t *)start)[--bytes] = 0;
}

int spinney_load(spinney_model *model, const void *bytes, size_t length) {
    int error;
    spinney_clear_(model, sizeof *model);
    error = spinney_read_(model, (spinney_at_)bytes, length);
    if (error) spinney_clear_(model, sizeof *model);
    return error;
}

int spinney_label(const spinney_model *model, int32_t class_index, const char **text, size_t *length) {
    spinney_bytes_ rest;
    spinney_at_ label;
    if (!model->scores) return SPINNEY_NOT_LOADED;
    if ((uint32_t)class_index >= model->classes) return SPINNEY_NO_SUCH_CLASS;
    rest.at = model->labels_;
    rest.end = model->labels_end_;
    do label = spinney_take_string_(&rest);
    while (class_index--);
    *text = (const char *)label;
    *length = (size_t)(rest.at - label);
    return 0;
}
