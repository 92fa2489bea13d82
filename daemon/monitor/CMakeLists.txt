find_package(spdlog CONFIG REQUIRED)

# The log, and the metrics that the store and the bakers keep.
add_library(vicinity_monitor STATIC instruments.cc log.cc)
target_link_libraries(vicinity_monitor PUBLIC vicinity_common PRIVATE absl::time prometheus-cpp::core spdlog::spdlog)

target_sources(vicinity_server PRIVATE edit_monitor.cc library_logs.cc)
