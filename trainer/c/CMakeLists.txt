# Spinney's C library, as the target `spinney`.
cmake_minimum_required(VERSION 3.13)
project(spinney LANGUAGES C)

set(SPINNEY_KINDS "" CACHE STRING "The kinds of model to keep, such as SPINNEY_PACKED+SPINNEY_WINDOWS; empty keeps all")

add_library(spinney STATIC src/spinney.c)
add_library(spinney::spinney ALIAS spinney)
target_include_directories(spinney PUBLIC src)
target_compile_features(spinney PUBLIC c_std_99)
if(SPINNEY_KINDS)
    target_compile_definitions(spinney PRIVATE "SPINNEY_KINDS=${SPINNEY_KINDS}")
endif()
# With --gc-sections, the linker then drops the calls that the firmware does not make.
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(spinney PRIVATE -ffunction-sections -fdata-sections)
endif()
