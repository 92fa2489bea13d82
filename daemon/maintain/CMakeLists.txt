target_sources(vicinity_server PRIVATE check.cc check_content.cc check_terrain.cc findings.cc packer.cc)
