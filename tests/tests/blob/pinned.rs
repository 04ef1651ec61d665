//! The worked example in `docs/blob.md` is what the trainer writes, byte for byte.
