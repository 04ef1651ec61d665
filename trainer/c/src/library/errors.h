/* The errors in words. One string holds them all, since a table of pointers may be writable data. */

const char *spinney_error_text(int error) {
    const char *text =
        "no error\0"
        "the bytes do not start at a multiple of four\0"
        "the bytes are not this kind of Spinney file\0"
        "the file's format version needs a newer library\0"
        "the file is cut short\0"
        "the file is damaged: its checksum does not match\0"
        "the file's contents contradict each other\0"
        "the model is of a kind that SPINNEY_KINDS leaves out\0"
        "the model is not the one expected: its features, categories or labels may differ\0"
        "the row's length is not the model's number of features or channels\0"
        "there is not room for a number for each class\0"
        "the model predicts a value, not a class\0"
        "the model predicts a class, not a value\0"
        "the model takes rows, not a stream of samples\0"
        "the storage is too small for the model\0"
        "the model takes no int16_t samples: push floats, or train it with --scale\0"
        "the model does not know what is familiar\0"
        "a test vector differs from the host's answer\0"
        "the update has no test vectors: export it with --with-vectors\0"
        "the model has no such class\0"
        "no model is loaded\0"
        "no such error";
    if (error < 0 || error > SPINNEY_NOT_LOADED) error = SPINNEY_NOT_LOADED + 1;
    while (error) error -= !*text++;
    return text;
}
