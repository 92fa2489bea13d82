vicinity_test(cull_test
  SOURCES model.cc query_test.cc stream_test.cc view_test.cc
  LIBRARIES vicinity::cull hwy::hwy
  PROGRAMS vicinityd vicinity_look_around)
