//! The package builds for the core under Zephyr and ESP-IDF, for which a few lines of CMake stand in.

use std::fs;

use crate::Folder;

/// Zephyr keeps the flags for the core in a target, and not in CMake's variables.
const ZEPHYR: &str = "
add_library(zephyr_interface INTERFACE)
target_compile_options(zephyr_interface INTERFACE -mcpu=cortex-m4 -mthumb)
add_library(app STATIC app.c)
target_link_libraries(app PRIVATE zephyr_interface)
function(zephyr_include_directories)
    target_include_directories(zephyr_interface INTERFACE ${ARGN})
endfunction()
macro(zephyr_library_named name)
    set(library ${name})
    add_library(${name} STATIC)
    target_link_libraries(${name} PUBLIC zephyr_interface)
endmacro()
function(zephyr_library_sources)
    target_sources(${library} PRIVATE ${ARGN})
endfunction()";

const ESP_IDF: &str = "
set(ESP_PLATFORM 1)
set(COMPONENT_DIR ${CMAKE_CURRENT_LIST_DIR}/spinney)
add_compile_options(-mcpu=cortex-m4 -mthumb)
add_library(app STATIC app.c)
function(idf_component_register)
    cmake_parse_arguments(given \"\" \"\" \"SRCS;INCLUDE_DIRS\" ${ARGN})
    add_library(component STATIC ${given_SRCS})
    target_include_directories(component PUBLIC ${given_INCLUDE_DIRS})
    target_link_libraries(app PRIVATE component)
endfunction()";

#[test]
fn the_library_gets_the_flags_of_the_core() {
    let folder = Folder::new();
    folder.trainer("library spinney --package");
    folder.write("app.c", "#include <spinney.h>\nspinney_model model;\n");
    let module = fs::read_to_string(folder.path("spinney/zephyr/module.yml")).unwrap();
    let module = module.lines().find_map(|line| line.strip_prefix("  cmake: ")).unwrap();
    for (build, system, lines, library) in [
        (
            "a",
            ZEPHYR,
            "add_subdirectory(spinney)\ntarget_link_libraries(app PRIVATE spinney)",
            "libspinney.a",
        ),
        ("b", ZEPHYR, &format!("add_subdirectory(spinney/{module} spinney)"), "libspinney.a"),
        ("c", ESP_IDF, "add_subdirectory(spinney)", "libcomponent.a"),
    ] {
        let head = "cmake_minimum_required(VERSION 3.20)\nproject(firmware C)";
        folder.write("CMakeLists.txt", format!("{head}{system}\n{lines}\n"));
        let cross = "-DCMAKE_SYSTEM_NAME=Generic -DCMAKE_C_COMPILER=arm-none-eabi-gcc \
            -DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY";
        folder.run("cmake", ["-S", ".", "-B", build].into_iter().chain(cross.split(' ')));
        folder.run("cmake", ["--build", build]);
        let attributes = folder.run("arm-none-eabi-readelf", ["-A", &format!("{build}/spinney/{library}")]);
        assert!(attributes.contains("Tag_CPU_arch: v7E-M"), "{lines}: {attributes}");
    }
}
