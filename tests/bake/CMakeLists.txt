vicinity_test(placer_test SOURCES district_test.cc scatter_test.cc town.cc LIBRARIES vicinity_placers vicinity_pipeline)
