target_sources(vicinityd PRIVATE survey_service.cc)
