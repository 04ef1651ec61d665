# Firmware that replaces its model in the field. docs/updates.md walks through it.
cmake_minimum_required(VERSION 3.13)
set(CMAKE_TOOLCHAIN_FILE ${CMAKE_CURRENT_SOURCE_DIR}/cortex-m3.cmake)
project(updating LANGUAGES C)

find_program(TRAINER trainer HINTS ${CMAKE_CURRENT_SOURCE_DIR}/../target/release)
if(NOT TRAINER)
    message(FATAL_ERROR "There is no `trainer`. Install it, or pass -DTRAINER=PATH.")
endif()

# Outside Spinney's repository, `trainer library spinney --package` writes this folder.
add_subdirectory(../trainer/c spinney)

add_custom_command(
    OUTPUT model.h model.bin good.bin half-written.bin damaged.bin other-sensors.bin
    COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/make-models.sh ${TRAINER} ${CMAKE_CURRENT_SOURCE_DIR}
    DEPENDS make-models.sh lab.csv field.csv
    VERBATIM)

add_executable(firmware main.c board.c model.h)
set_source_files_properties(board.c PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/model.bin)
target_include_directories(firmware PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(firmware PRIVATE spinney)
target_link_options(firmware PRIVATE -Wl,--section-start=.vectors=0,--undefined=vectors)

add_custom_target(run COMMAND qemu-system-arm -M mps2-an385 -display none -monitor none -serial none -nic none
                              -semihosting -kernel $<TARGET_FILE:firmware> DEPENDS firmware)
