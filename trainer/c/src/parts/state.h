/* What a stream remembers beside its samples. It is private. */
typedef struct {
    int32_t filled;
    int16_t framed;
    uint16_t measured, gesture, run, pause, still;
} spinney_state_;
