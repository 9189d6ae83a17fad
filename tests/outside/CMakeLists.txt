# A project of somebody else's. With GIT_URL it fetches honefft, and otherwise it finds the package.
cmake_minimum_required(VERSION 3.18)
project(outside C CXX)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(honefft GIT_REPOSITORY ${GIT_URL} GIT_TAG main)
  FetchContent_MakeAvailable(honefft)
else()
  find_package(honefft 0.1 REQUIRED COMPONENTS static)
endif()
find_package(OpenCL REQUIRED)
add_compile_definitions(CL_TARGET_OPENCL_VERSION=120)

foreach(library honefft static)
  add_executable(with_${library} opencl.c)
  target_link_libraries(with_${library} honefft::${library} OpenCL::OpenCL m)
endforeach()

add_executable(in_cxx header.cpp)
target_compile_options(in_cxx PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(in_cxx honefft::honefft)

add_custom_target(tune COMMAND honefft::program tune r2c:20x28x36:inplace --device opencl:0 --budget 1ms)
