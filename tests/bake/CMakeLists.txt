vicinity_test(district_test SOURCES district_test.cc town.cc LIBRARIES vicinity_placers)
