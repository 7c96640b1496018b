# These are built on request: `ninja -C build coverage`.
add_executable(coverage EXCLUDE_FROM_ALL coverage.cpp)
target_link_libraries(coverage PRIVATE x86 PkgConfig::elf)

add_executable(executor_speed EXCLUDE_FROM_ALL executor_speed.cpp)
target_link_libraries(executor_speed PRIVATE run x86)

add_executable(tuning EXCLUDE_FROM_ALL tuning.cpp)
target_link_libraries(tuning PRIVATE api)
