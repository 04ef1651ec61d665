/* How the library answers a part's questions: from the model that was loaded. */

typedef spinney_model spinney_model_;

/* A constant, so that the compiler drops the code of a kind that is left out. */
#define SPINNEY_HAS_(kind) (((SPINNEY_KINDS) & SPINNEY_##kind) != 0)
/* A bit for the number of each layout that these kinds have. The one with no body comes with regions. */
#define SPINNEY_LAYOUTS_(kinds) (((kinds) & 63) | ((kinds) & SPINNEY_CONVOLUTION) >> 2)
#define SPINNEY_BODIES_ SPINNEY_LAYOUTS_(SPINNEY_KINDS)
#define SPINNEY_BODY_IS_(m, kind) \
    (SPINNEY_HAS_(kind) && (SPINNEY_BODIES_ == SPINNEY_LAYOUTS_(SPINNEY_##kind) || 1 << (m)->layout_ == SPINNEY_LAYOUTS_(SPINNEY_##kind)))

#define SPINNEY_IS_GUARDED_(m) (SPINNEY_HAS_(REGIONS) && (m)->flags_ & SPINNEY_GUARDED_)

/* Finds the first section of a kind, and gives its length in words, which is 0 if there is none. */
SPINNEY_APART_ uint32_t spinney_section_(const spinney_model *m, unsigned tag, spinney_at_ *contents) {
    spinney_at_ at = m->sections_;
    while (at != m->sections_end_) {
        uint32_t words = spinney_u32_(at) >> 8;
        *contents = at + 4;
        if ((*at & (SPINNEY_REQUIRED_TAG_ - 1u)) == tag) return words;
        at += 4 + 4 * (size_t)words;
    }
    *contents = at;
    return 0;
}

SPINNEY_INLINE_ uint32_t spinney_learning_(const spinney_model *m) {
    spinney_at_ word;
    return spinney_section_(m, SPINNEY_LEARNING_TAG_, &word) ? spinney_u32_(word) : (uint32_t)SPINNEY_USUAL_LEARNING_;
}

/* A call hides each constant from warnings about tests that always hold. */
SPINNEY_INLINE_ uint32_t spinney_known_(const spinney_model *m, uint32_t number) { return (void)m, number; }
#define SPINNEY_WIDE_(m, name) spinney_known_(m, (uint32_t)(SPINNEY_THE_##name##_(m)))
#define SPINNEY_OF_(m, name) ((unsigned)spinney_known_(m, (uint32_t)(SPINNEY_THE_##name##_(m))))
#define SPINNEY_AT_(m, name) (SPINNEY_THE_##name##_(m))
#define SPINNEY_ROOM_(name) SPINNEY_ROOM_FOR_##name##_

#define SPINNEY_ROOM_FOR_sides_ SPINNEY_MAX_CUTS_
#define SPINNEY_ROOM_FOR_levels_ SPINNEY_MAX_LEVELS_
#define SPINNEY_ROOM_FOR_units_ SPINNEY_MAX_UNITS_
#define SPINNEY_ROOM_FOR_filters_ SPINNEY_MAX_FILTERS_
#define SPINNEY_ROOM_FOR_pooled_ SPINNEY_MAX_LEVELS_
#define SPINNEY_ROOM_FOR_region_levels_ SPINNEY_MAX_LEVELS_
#define SPINNEY_ROOM_FOR_classes_ SPINNEY_MAX_CLASSES_

#define SPINNEY_THE_scores_(m) m->scores
#define SPINNEY_THE_output_(m) m->output_
#define SPINNEY_THE_exponent_(m) m->exponent_
#define SPINNEY_THE_linear_(m) SPINNEY_BODY_IS_(m, LINEAR)
#define SPINNEY_THE_bias_(m) m->bias_
#define SPINNEY_THE_arrays_(m) m->arrays_
#define SPINNEY_THE_members_(m) m->members_

#define SPINNEY_THE_width_(m) m->width_
#define SPINNEY_THE_rules_(m) m->rules_
#define SPINNEY_THE_rule_words_(m) SPINNEY_HAS_(SENTINELS) ? m->rule_words_ : 0
#define SPINNEY_THE_row_rules_(m) SPINNEY_HAS_(SENTINELS) && m->row_rules_

#define SPINNEY_THE_words_(m) m->words_
#define SPINNEY_THE_trees_end_(m) m->trees_end_
#define SPINNEY_THE_float_keys_(m) m->flags_ & SPINNEY_FLOAT_KEYS_
#define SPINNEY_THE_votes_(m) m->flags_ & SPINNEY_VOTES_
#define SPINNEY_THE_vectors_(m) m->flags_ & SPINNEY_VECTORS_
#define SPINNEY_THE_threshold_base_(m) spinney_u32_(m->shape_)
#define SPINNEY_THE_leaf_base_(m) spinney_u32_(m->shape_ + 4)
#define SPINNEY_THE_vectors_at_(m) spinney_u32_(m->shape_ + 8)
#define SPINNEY_THE_trees_at_(m) spinney_u32_(m->shape_ + 12)
#define SPINNEY_THE_threshold_shift_(m) m->shape_[16]
#define SPINNEY_THE_threshold_bits_(m) m->shape_[17]
#define SPINNEY_THE_feature_bits_(m) m->shape_[18]
#define SPINNEY_THE_count_bits_(m) m->shape_[19]
#define SPINNEY_THE_weight_bits_(m) m->shape_[20]
#define SPINNEY_THE_score_bits_(m) m->shape_[21]
#define SPINNEY_THE_split_bits_(m) m->shape_[22]
#define SPINNEY_THE_number_bits_(m) m->shape_[23]
#define SPINNEY_THE_leaf_bits_(m) spinney_u16_(m->shape_ + 24)
#define SPINNEY_THE_indexed_(m) spinney_u16_(m->shape_ + 26)

#define SPINNEY_THE_depth_(m) m->shape_[0]
#define SPINNEY_THE_oblivious_(m) m->shape_[1]
#define SPINNEY_THE_runs_(m) spinney_u16_(m->shape_ + 2)

#define SPINNEY_THE_levels_(m) m->levels_
#define SPINNEY_THE_plain_levels_(m) m->are_plain_
#define SPINNEY_THE_layers_(m) m->tables_

#define SPINNEY_THE_summaries_(m) spinney_u16_(m->shape_)
#define SPINNEY_THE_span_(m) spinney_u16_(m->shape_ + 2)
#define SPINNEY_THE_stride_(m) spinney_u16_(m->shape_ + 4)
#define SPINNEY_THE_positions_(m) spinney_u16_(m->shape_ + 6)
#define SPINNEY_THE_filters_(m) spinney_u16_(m->shape_ + 8)
#define SPINNEY_THE_filter_shift_(m) m->shape_[10]
#define SPINNEY_THE_pooling_(m) m->shape_[11]

#define SPINNEY_THE_region_(m) m->region_
#define SPINNEY_THE_region_levels_(m) m->region_levels_
#define SPINNEY_THE_residuals_(m) m->region_[2]
#define SPINNEY_THE_emphasis_(m) m->region_[3]
#define SPINNEY_THE_learning_(m) spinney_learning_(m)
#define SPINNEY_THE_centres_(m) m->centres_
#define SPINNEY_THE_region_checksum_(m) spinney_crc_(m->region_, 4 * m->region_words_)

#define SPINNEY_THE_length_(m) m->length_
#define SPINNEY_THE_hop_(m) m->advance_
#define SPINNEY_THE_intake_(m) m->intake_
#define SPINNEY_THE_intake_hop_(m) m->intake_hop_
#define SPINNEY_THE_frame_(m) m->frame_
#define SPINNEY_THE_frame_kind_(m) SPINNEY_BODY_IS_(m, CONVOLUTION) ? SPINNEY_MOTION_ : m->frame_kind_ & SPINNEY_MEANS_
#define SPINNEY_THE_tracks_(m) m->channels * (SPINNEY_THE_frame_kind_(m))
#define SPINNEY_THE_vote_(m) m->vote_
#define SPINNEY_THE_features_(m) m->features
#define SPINNEY_THE_summed_(m) m->summed_
#define SPINNEY_THE_exponents_(m) m->plan_
#define SPINNEY_THE_recipes_(m) m->plan_ + m->channels
#define SPINNEY_THE_scales_(m) m->scales_ + 4
#define SPINNEY_THE_scaled_channels_(m) m->scale_words_ > m->channels ? m->channels : m->scale_words_ - (m->scale_words_ != 0)
#define SPINNEY_THE_events_(m) m->events_
#define SPINNEY_THE_event_words_(m) m->event_words_

/* The short cuts that a header takes, and that do not hold for every model. */
#define SPINNEY_THE_one_bias_(m) 0
#define SPINNEY_THE_one_size_(m) 0
#define SPINNEY_THE_one_weight_(m) 0
#define SPINNEY_THE_all_split_(m) 0
#define SPINNEY_THE_positive_keys_(m) 0
#define SPINNEY_THE_in_order_(m) 0
#define SPINNEY_THE_large_trees_(m) 1
#define SPINNEY_THE_categories_(m) 1
#define SPINNEY_THE_sets_(m) 1
#define SPINNEY_THE_together_(m) 2
#define SPINNEY_THE_carried_(m) 1
#define SPINNEY_THE_cases_(m) 255
#define SPINNEY_THE_kinds_(m) 0xfffffffful
