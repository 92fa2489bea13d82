target_sources(vicinity_server PRIVATE
  chains.cc explain.cc item_list.cc item_state.cc recorder.cc trace_service.cc unclaimed.cc)
