cmake_minimum_required(VERSION 3.18)
project(honefft VERSION 0.1.0 LANGUAGES C DESCRIPTION "Tuned fast Fourier transforms on CUDA and OpenCL")
string(COMPARE EQUAL "${PROJECT_SOURCE_DIR}" "${CMAKE_SOURCE_DIR}" top_level)

option(HONE_CUDA "Build the CUDA back end if the toolkit (12.8 or later) is found" ON)
option(HONE_EXAMPLES "Build the examples" ${top_level})
option(HONE_TESTS "Build the tests, which need cmocka and FFTW" OFF)
option(HONE_WERROR "Treat warnings as errors" OFF)
set(HONE_VKFFT "" CACHE PATH "The folder with VkFFT 1.3's vkFFT.h, to time it in the benchmark")
set(HONE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(top_level AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ${top_level})
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON) # the CUDA toolkit is seldom on the loader's path
include(GNUInstallDirs)

find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
if(HONE_CUDA)
  find_package(CUDAToolkit 12.8 QUIET)
endif()
message(STATUS "CUDA back end: ${CUDAToolkit_FOUND}")

# An imported target for a library that ships no CMake package on every distribution.
function(hone_find name header)
  find_path(${name}_INCLUDE_DIR ${header} REQUIRED)
  find_library(${name}_LIBRARY ${name} REQUIRED)
  add_library(found::${name} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(found::${name} PROPERTIES
    IMPORTED_LOCATION "${${name}_LIBRARY}"
    INTERFACE_INCLUDE_DIRECTORIES "${${name}_INCLUDE_DIR}")
endfunction()
hone_find(cjson cjson/cJSON.h)
hone_find(hwloc hwloc.h)

# The host compiler must not fuse multiplications and additions: the cost model's choices and the
# tables' bits are the same whichever compiler built the library.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion
  -Wstrict-prototypes -Wmissing-prototypes -Wcast-qual -Wformat=2 -Wno-format-nonliteral -Wundef -Wvla
  $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation> $<$<BOOL:${HONE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
# CMake links NVIDIA's driver along with NVRTC, and nothing would start without one.
add_link_options(LINKER:--as-needed)
if(HONE_SANITIZE)
  add_compile_options(-fsanitize=${HONE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${HONE_SANITIZE})
endif()

# The library.
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS base/*.c engine/*.c wisdom/*.c)
file(GLOB generator_sources CONFIGURE_DEPENDS
  base/integer.c engine/image.[ch] engine/driver/*.[ch] engine/ir/*.[ch] engine/kernel/*.[ch] engine/plan/*.[ch])
if(NOT CUDAToolkit_FOUND)
  list(FILTER library_sources EXCLUDE REGEX "/cuda\\.c$")
endif()
add_custom_command(OUTPUT generated/generator_version.h
  COMMAND ${CMAKE_COMMAND} "-DSOURCES=${generator_sources}" -DOUTPUT=generated/generator_version.h
          -P ${PROJECT_SOURCE_DIR}/cmake/generator_version.cmake
  DEPENDS ${generator_sources} VERBATIM)

add_library(hone_objects OBJECT ${library_sources} generated/generator_version.h)
target_include_directories(hone_objects PUBLIC . include ${PROJECT_BINARY_DIR}/generated)
target_compile_definitions(hone_objects PUBLIC CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(hone_objects PUBLIC found::cjson OpenCL::OpenCL Threads::Threads m ${CMAKE_DL_LIBS})
if(CUDAToolkit_FOUND)
  target_compile_definitions(hone_objects PUBLIC HONE_WITH_CUDA)
  target_link_libraries(hone_objects PUBLIC CUDA::nvrtc)
endif()

set(wisdom_folder ${CMAKE_INSTALL_FULL_DATADIR}/honefft/wisdom)
file(RELATIVE_PATH from_program ${CMAKE_INSTALL_FULL_BINDIR} ${wisdom_folder})
file(RELATIVE_PATH from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${wisdom_folder})
set_property(SOURCE wisdom/installed.c PROPERTY COMPILE_DEFINITIONS HONE_INSTALLED_WISDOM="${wisdom_folder}"
  HONE_PROGRAM_TO_WISDOM="${from_program}" HONE_LIBRARY_TO_WISDOM="${from_library}")

# With its internal functions, for the program and the tests.
add_library(hone_engine STATIC)
target_link_libraries(hone_engine PUBLIC hone_objects $<TARGET_NAME_IF_EXISTS:CUDA::cudart>)
include(cmake/libraries.cmake)

# The program.
file(GLOB tool_sources CONFIGURE_DEPENDS bench/*.c check/*.c cli/*.c plots/*.c tuner/*.c)
list(FILTER tool_sources EXCLUDE REGEX "/(main|cufft|vkfft|clfft)\\.c$")
foreach(folder plots presets)
  file(GLOB files CONFIGURE_DEPENDS share/honefft/${folder}/*)
  add_custom_command(OUTPUT generated/${folder}.inc
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" -DOUTPUT=generated/${folder}.inc -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
    DEPENDS ${files} VERBATIM)
endforeach()
add_library(hone_tools STATIC ${tool_sources} generated/plots.inc generated/presets.inc)
target_link_libraries(hone_tools PUBLIC hone_engine found::hwloc)
include(cmake/peers.cmake)

add_executable(honefft_program cli/main.c)
add_executable(honefft::program ALIAS honefft_program)
target_link_libraries(honefft_program PRIVATE hone_tools)
set_target_properties(honefft_program PROPERTIES OUTPUT_NAME honefft EXPORT_NAME program)

include(cmake/install.cmake)
if(HONE_EXAMPLES OR HONE_TESTS)
  add_subdirectory(examples)
endif()
if(HONE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
