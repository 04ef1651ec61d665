# Spinney's C library, as a Zephyr module.
name: spinney
build:
  cmake: zephyr
