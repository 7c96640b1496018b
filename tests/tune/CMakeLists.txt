pipescope_test(tune analysis nlohmann_json::nlohmann_json)
add_dependencies(tune_test pipescope)
target_compile_definitions(tune_test PRIVATE PIPESCOPE_PROGRAM="$<TARGET_FILE:pipescope>")
