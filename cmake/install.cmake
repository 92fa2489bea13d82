# cmake --install BUILD --prefix FOLDER [--component sdk|tools]
include(GNUInstallDirs)

# What a game needs. The library finds the daemon in ../bin.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/vicinity)
set_target_properties(vicinity_sdk PROPERTIES EXPORT_NAME sdk)
set_target_properties(vicinity_arrays PROPERTIES EXPORT_NAME arrays)
set_target_properties(vicinity_cull PROPERTIES EXPORT_NAME cull INSTALL_RPATH $ORIGIN)
install(TARGETS vicinity_sdk vicinity_arrays vicinity_cull EXPORT vicinity
  LIBRARY COMPONENT sdk INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS vicinityd RUNTIME COMPONENT sdk)
install(DIRECTORY sdk/include/ sdk/arrays/include/ sdk/cull/include/ TYPE INCLUDE COMPONENT sdk)
install(EXPORT vicinity NAMESPACE vicinity:: FILE vicinity-config.cmake DESTINATION ${package_folder} COMPONENT sdk)

file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(vicinity_cli PROPERTIES INSTALL_RPATH $ORIGIN/${library_folder})
install(TARGETS vicinity_cli vicinity_import RUNTIME COMPONENT tools)
install(FILES monitoring/alerts.yml monitoring/dashboard.json monitoring/prometheus.yml
  DESTINATION ${CMAKE_INSTALL_DATADIR}/vicinity/monitoring COMPONENT tools)
