# The libraries that users link or preload. Each shows only its public names.

# These have a CUDA runtime of their own, so they share neither a version nor an error state with
# the application's.
function(hone_shared name exported)
  set(script ${PROJECT_BINARY_DIR}/${name}.map)
  file(GENERATE OUTPUT ${script} CONTENT "{ global: ${exported}; local: *; };\n")
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE hone_objects $<TARGET_NAME_IF_EXISTS:CUDA::cudart_static>)
  set_target_properties(${name} PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_link_options(${name} PRIVATE "LINKER:--version-script=${script}")
endfunction()

hone_shared(honefft "hone_*")

if(CUDAToolkit_FOUND)
  file(GLOB dropin_sources CONFIGURE_DEPENDS dropin/*.c)
  add_library(hone_dropin OBJECT ${dropin_sources})
  target_link_libraries(hone_dropin PUBLIC hone_objects)
  hone_shared(honefft_cufft "cufft*" $<TARGET_OBJECTS:hone_dropin>)
endif()

# An archive hides nothing, so its objects are first joined into one, whose hidden names go local.
set(whole ${PROJECT_BINARY_DIR}/honefft.o)
add_custom_command(OUTPUT ${whole}
  COMMAND ${CMAKE_LINKER} -r -o ${whole} $<TARGET_OBJECTS:hone_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${whole}
  DEPENDS hone_objects $<TARGET_OBJECTS:hone_objects> COMMAND_EXPAND_LISTS VERBATIM)
add_library(honefft_static STATIC ${whole})
set_target_properties(honefft_static PROPERTIES OUTPUT_NAME honefft EXPORT_NAME static LINKER_LANGUAGE C)
target_link_libraries(honefft_static PRIVATE
  $<BUILD_INTERFACE:found::cjson> $<INSTALL_INTERFACE:cjson> OpenCL::OpenCL Threads::Threads m ${CMAKE_DL_LIBS})
if(CUDAToolkit_FOUND)
  target_link_libraries(honefft_static PRIVATE CUDA::nvrtc CUDA::cudart)
endif()

foreach(library honefft honefft_static)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
endforeach()
add_library(honefft::honefft ALIAS honefft)
add_library(honefft::static ALIAS honefft_static)
