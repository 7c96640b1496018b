# Prebuilds the workloads into prebuilt/. Each result there knows which files it came from, and a run redoes a
# stale one by itself; only a change to the loader throws them all away.
add_executable(pipescope-prebuild ${PROJECT_SOURCE_DIR}/sim/api/prebuild/main.cpp)
target_link_libraries(pipescope-prebuild PRIVATE api)

set(prebuilt ${PROJECT_BINARY_DIR}/prebuilt)
file(MAKE_DIRECTORY ${prebuilt})
file(GLOB_RECURSE translators ${PROJECT_SOURCE_DIR}/sim/program/text/* ${PROJECT_SOURCE_DIR}/sim/targets/x86/text/*
     ${PROJECT_SOURCE_DIR}/sim/targets/alpha/assembler.cpp
     ${PROJECT_SOURCE_DIR}/sim/program/workload/prebuilt.cpp)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.toml *.s *.S *.inc *.c *.h *.py)

add_custom_command(OUTPUT emptied.stamp
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${prebuilt}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${prebuilt}
  COMMAND ${CMAKE_COMMAND} -E touch emptied.stamp
  DEPENDS ${translators} COMMENT "Emptying prebuilt/" VERBATIM)
add_custom_command(OUTPUT prebuilt.stamp
  COMMAND pipescope-prebuild
  COMMAND ${CMAKE_COMMAND} -E touch prebuilt.stamp
  DEPENDS pipescope-prebuild emptied.stamp ${sources} COMMENT "Prebuilding the workloads" VERBATIM)
add_custom_target(prebuilt-workloads ALL DEPENDS prebuilt.stamp)
