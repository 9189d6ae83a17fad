# What `cmake --install` and CPack give. Paths within the installed tree are relative.
include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/honefft)

install(TARGETS honefft honefft_program EXPORT honefft-shared)
install(TARGETS honefft_static EXPORT honefft-static)
install(EXPORT honefft-shared NAMESPACE honefft:: DESTINATION ${package_folder})
install(EXPORT honefft-static NAMESPACE honefft:: DESTINATION ${package_folder})
install(FILES include/honefft.h TYPE INCLUDE)
install(FILES docs/honefft.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(DIRECTORY share/honefft TYPE DATA PATTERN kernels EXCLUDE PATTERN .lock EXCLUDE)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN honefft.1 EXCLUDE)

set(cuda_flags "")
if(CUDAToolkit_FOUND)
  install(TARGETS honefft_cufft)
  set(cuda_flags "-L${CUDAToolkit_LIBRARY_DIR} -lnvrtc -lcudart")
endif()

file(RELATIVE_PATH to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/honefft.pc.in honefft.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/honefft.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

configure_file(cmake/honefft-config.cmake.in honefft-config.cmake @ONLY)
write_basic_package_version_file(honefft-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/honefft-config.cmake ${PROJECT_BINARY_DIR}/honefft-config-version.cmake
  DESTINATION ${package_folder})

if(top_level)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The honefft developers" CACHE STRING "The maintainer of the .deb")
  set(CPACK_PACKAGE_DESCRIPTION "A library, a tuner and a benchmark for GPU FFTs.")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON) # which also runs ldconfig
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gnuplot-nox, libcjson-dev, ocl-icd-opencl-dev")
  include(CPack)
endif()
