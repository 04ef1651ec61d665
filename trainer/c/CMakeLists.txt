# Spinney's C library, as the target `spinney` or as a component of ESP-IDF.

# Another component may also add this folder as a plain subdirectory.
if(ESP_PLATFORM AND (NOT COMPONENT_DIR OR COMPONENT_DIR STREQUAL CMAKE_CURRENT_LIST_DIR))
    idf_component_register(SRCS src/spinney.c INCLUDE_DIRS src)
    if(SPINNEY_KINDS)
        target_compile_definitions(${COMPONENT_LIB} PRIVATE "SPINNEY_KINDS=${SPINNEY_KINDS}")
    endif()
    return()
endif()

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
# Zephyr keeps the flags for the core in this target. Without them, a Cortex-M would get code in Arm mode.
if(TARGET zephyr_interface)
    target_link_libraries(spinney PRIVATE zephyr_interface)
endif()
# With --gc-sections, the linker then drops the calls that the firmware does not make.
if(CMAKE_C_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(spinney PRIVATE -ffunction-sections -fdata-sections)
endif()
