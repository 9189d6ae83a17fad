add_executable(example_opencl opencl.c)
target_link_libraries(example_opencl PRIVATE honefft OpenCL::OpenCL)

if(CUDAToolkit_FOUND)
  add_executable(example_cuda cuda.c)
  target_link_libraries(example_cuda PRIVATE honefft CUDA::cudart m)
endif()
