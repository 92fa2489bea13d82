target_sources(vicinity_cli PRIVATE calls.cc check.cc commands.cc folder_writer.cc restore.cc write_file_set.cc)
