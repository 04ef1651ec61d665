# Spinney's C library, as a Zephyr module. The application only has to include spinney.h.
zephyr_include_directories(../src)
zephyr_library_named(spinney)
zephyr_library_sources(../src/spinney.c)
if(SPINNEY_KINDS)
    zephyr_library_compile_definitions("SPINNEY_KINDS=${SPINNEY_KINDS}")
endif()
