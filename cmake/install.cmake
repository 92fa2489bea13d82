# cmake --install BUILD --prefix FOLDER [--component runtime|dev|daemon|import]
# Nothing that is installed names the prefix, so the folder can be moved.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set_target_properties(vicinity_sdk PROPERTIES EXPORT_NAME sdk)
set_target_properties(vicinity_arrays PROPERTIES EXPORT_NAME arrays)
set_target_properties(vicinity_cull PROPERTIES EXPORT_NAME cull INSTALL_RPATH $ORIGIN)
install(TARGETS vicinity_sdk vicinity_arrays vicinity_cull EXPORT vicinity
  LIBRARY COMPONENT runtime NAMELINK_COMPONENT dev INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/libvicinity1 RENAME copyright COMPONENT runtime)

install(DIRECTORY sdk/include/ sdk/arrays/include/ sdk/cull/include/ TYPE INCLUDE COMPONENT dev)
install(DIRECTORY proto/vicinity DESTINATION ${CMAKE_INSTALL_DATADIR}/vicinity/proto COMPONENT dev)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/vicinity)
install(EXPORT vicinity NAMESPACE vicinity:: FILE vicinity-config.cmake DESTINATION ${package_folder} COMPONENT dev)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/vicinity-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/vicinity-config-version.cmake DESTINATION ${package_folder} COMPONENT dev)
file(RELATIVE_PATH include_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
foreach(module vicinity vicinity-cull)
  configure_file(cmake/${module}.pc.in ${module}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${module}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT dev)
endforeach()

if(VICINITY_BUILD_DAEMON)
  # The library finds it in ../bin.
  install(TARGETS vicinityd RUNTIME COMPONENT daemon)
  install(FILES systemd/vicinityd@.service DESTINATION lib/systemd/system COMPONENT daemon)
  install(FILES systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME vicinity.conf COMPONENT daemon)
  install(FILES monitoring/alerts.yml monitoring/dashboard.json monitoring/prometheus.yml
    DESTINATION ${CMAKE_INSTALL_DATADIR}/vicinity/monitoring COMPONENT daemon)
endif()

if(VICINITY_BUILD_CLI)
  file(RELATIVE_PATH library_folder ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(vicinity_cli PROPERTIES INSTALL_RPATH $ORIGIN/${library_folder})
  install(TARGETS vicinity_cli RUNTIME COMPONENT daemon)
  install(TARGETS vicinity_import RUNTIME COMPONENT import)
endif()
