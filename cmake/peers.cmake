# The benchmark's peers. Each is optional, and only the program links it.
if(CUDAToolkit_FOUND)
  target_sources(hone_tools PRIVATE bench/cufft.c)
  target_link_libraries(hone_tools PUBLIC CUDA::cufft)
endif()

find_path(clFFT_INCLUDE_DIR clFFT.h)
if(clFFT_INCLUDE_DIR)
  hone_find(clFFT clFFT.h)
  target_sources(hone_tools PRIVATE bench/clfft.c)
  target_compile_definitions(hone_tools PUBLIC HONE_WITH_CLFFT)
  target_link_libraries(hone_tools PUBLIC found::clFFT)
endif()

function(hone_vkfft name backend)
  add_library(vkfft_${name} OBJECT bench/vkfft.c)
  target_include_directories(vkfft_${name} SYSTEM PRIVATE ${HONE_VKFFT})
  target_compile_definitions(vkfft_${name} PRIVATE
    VKFFT_BACKEND=${backend} VKFFT_LIBRARY=library_vkfft_${name})
  target_compile_options(vkfft_${name} PRIVATE $<$<C_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  target_link_libraries(vkfft_${name} PRIVATE hone_engine)
  target_sources(hone_tools PRIVATE $<TARGET_OBJECTS:vkfft_${name}>)
endfunction()

if(HONE_VKFFT)
  target_compile_definitions(hone_tools PUBLIC HONE_WITH_VKFFT)
  hone_vkfft(opencl 3)
  if(CUDAToolkit_FOUND)
    # VkFFT calls NVIDIA's driver directly, so this program does not start without one.
    hone_vkfft(cuda 1)
    target_link_libraries(hone_tools PUBLIC CUDA::cuda_driver)
  endif()
endif()
