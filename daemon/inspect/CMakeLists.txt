target_sources(vicinity_server PRIVATE chains.cc explain.cc item_list.cc item_state.cc unclaimed.cc)
