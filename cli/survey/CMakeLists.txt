target_sources(vicinity_cli PRIVATE commands.cc)
