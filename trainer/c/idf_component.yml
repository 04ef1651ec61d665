# Spinney's C library, as a component of ESP-IDF.
version: "0.3.0"
description: "Loads small machine-learning models at run time, and checks them before use."
license: "MIT OR Apache-2.0"
