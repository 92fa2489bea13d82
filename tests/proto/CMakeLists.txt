vicinity_test(contract_test SOURCES grid_test.cc strip_codec_test.cc text_test.cc LIBRARIES hwy::hwy)
