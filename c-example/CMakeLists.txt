# Firmware that replaces its model in the field, and firmware that learns in place. docs/updates.md and docs/anomalies.md show them.
cmake_minimum_required(VERSION 3.13)
set(CMAKE_TOOLCHAIN_FILE ${CMAKE_CURRENT_SOURCE_DIR}/cortex-m3.cmake)
project(examples LANGUAGES C)

find_program(TRAINER trainer HINTS ${CMAKE_CURRENT_SOURCE_DIR}/../target/release)
if(NOT TRAINER)
    message(FATAL_ERROR "There is no `trainer`. Install it, or pass -DTRAINER=PATH.")
endif()

# Outside Spinney's repository, `trainer library spinney --package` writes this folder.
add_subdirectory(../trainer/c spinney)

add_custom_command(
    OUTPUT model.h model.bin good.bin half-written.bin damaged.bin other-sensors.bin detector.h
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/make-models.sh ${TRAINER} ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS make-models.sh lab.csv field.csv motor.csv
    VERBATIM)

add_custom_target(models DEPENDS model.h)

add_library(board OBJECT board.c)
add_dependencies(board models)
set_source_files_properties(board.c PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/model.bin)
target_include_directories(board PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_options(board PUBLIC -Wl,--section-start=.vectors=0,--undefined=vectors)

add_executable(firmware main.c)
target_link_libraries(firmware PRIVATE board spinney)

add_executable(learning learning.c)
target_link_libraries(learning PRIVATE board)

set(QEMU qemu-system-arm -M mps2-an385 -display none -monitor none -serial none -nic none -semihosting -kernel)
add_custom_target(run COMMAND ${QEMU} $<TARGET_FILE:firmware> DEPENDS firmware)
add_custom_target(learn COMMAND ${QEMU} $<TARGET_FILE:learning> DEPENDS learning)
