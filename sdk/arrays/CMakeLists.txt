# The typed arrays need nothing but a C++20 compiler, so a game may add this folder alone.
add_library(vicinity_arrays INTERFACE)
add_library(vicinity::arrays ALIAS vicinity_arrays)
target_include_directories(vicinity_arrays INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(vicinity_arrays INTERFACE cxx_std_20)
