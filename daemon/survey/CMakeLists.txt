add_library(vicinity_survey STATIC
  budget_survey.cc gauge.cc hot_spots.cc item_graph.cc map_survey.cc relief.cc search.cc subject.cc)
target_link_libraries(vicinity_survey PUBLIC vicinity_world)

target_link_libraries(vicinity_server PRIVATE vicinity_survey)
