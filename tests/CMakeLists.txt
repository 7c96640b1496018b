# Each folder is one test program, <folder>_test. A folder with its own CMakeLists.txt says what it links.
find_package(GTest REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC run x86 alpha GTest::gmock)
target_compile_definitions(test_main PUBLIC $<$<BOOL:${PIPESCOPE_NATIVE}>:PIPESCOPE_NATIVE>)

function(pipescope_test folder)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${folder}/*.cpp)
  add_executable(${folder}_test ${sources})
  target_link_libraries(${folder}_test PRIVATE ${ARGN} test_main)
  target_compile_options(${folder}_test PRIVATE -O0)
  add_test(NAME ${folder} COMMAND ${folder}_test --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES true RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(folder ${folders})
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  elseif(TARGET ${folder})
    pipescope_test(${folder} ${folder})
  endif()
endforeach()
