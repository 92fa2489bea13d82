find_library(CSV_LIBRARY csv REQUIRED)
find_package(Iconv REQUIRED)

# Reads files of objects, and needs no daemon.
add_library(vicinity_object_files STATIC
  csv_header.cc csv_objects.cc csv_splitter.cc json_objects.cc number_reader.cc object_fields.cc object_reader.cc
  text_reader.cc)
target_link_libraries(vicinity_object_files
  PUBLIC vicinity_messages Iconv::Iconv
  PRIVATE ${CSV_LIBRARY} nlohmann_json::nlohmann_json)

target_sources(vicinity_cli_core PRIVATE import_objects.cc)
target_link_libraries(vicinity_cli_core PRIVATE vicinity_object_files)
