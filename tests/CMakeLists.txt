# Labels: "sanitize" is worth the sanitizers' slowness; "slow" and "gpu" are left out of CI.
hone_find(cmocka cmocka.h)
hone_find(fftw3 fftw3.h)

add_library(hone_cases STATIC callbacks.c cases.c faults.c interpreter.c machine.c)
target_link_libraries(hone_cases PUBLIC hone_tools)
target_compile_definitions(hone_cases PUBLIC
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}" BUILD_FOLDER="${PROJECT_BINARY_DIR}")
add_library(hone_support STATIC support.c)
target_link_libraries(hone_support PUBLIC hone_cases found::cmocka)

foreach(name kernel_text lengths random_problems regressions)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE hone_cases)
endforeach()
add_executable(faulty_program program.c)
target_link_libraries(faulty_program PRIVATE hone_cases)
set_target_properties(faulty_program PROPERTIES OUTPUT_NAME honefft RUNTIME_OUTPUT_DIRECTORY bin)

function(hone_test name labels)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" ENVIRONMENT
    "POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl;LSAN_OPTIONS=suppressions=${CMAKE_CURRENT_SOURCE_DIR}/leaks.supp:print_suppressions=0")
endfunction()

# The longest come first, so that the cores finish together.
hone_test(every_length "" lengths interpreter:0 512 6 100000)
hone_test(opencl_random_problems "" random_problems opencl:0 0 36 3000)
hone_test(opencl_lengths "" lengths opencl:0 0 2 20000)
hone_test(regressions "" regressions interpreter:0 0 300000)
hone_test(random_problems "" random_problems interpreter:0 1000 2500 3000)
hone_test(random_large_problems "" random_problems interpreter:0 10000 60 100000)
hone_test(random_problems_on_a_small_device "" random_problems interpreter:1 20000 300 5000)
hone_test(a_few_random_problems sanitize random_problems interpreter:0 0 300 3000)

foreach(name tuner api dialects wisdom_files lookup commands fusion plot pipeline cluster limits problems reference interpreter)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE hone_support)
  hone_test(${name} sanitize test_${name})
endforeach()
target_link_libraries(test_reference PRIVATE found::fftw3)
target_link_libraries(test_fusion PRIVATE found::fftw3)

function(hone_example name labels output)
  hone_test(example_${name} "${labels}" example_${name})
  set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "${output}")
endfunction()
hone_example(opencl "" "^total charge 1.5000, changed by 0.0000\n")
hone_example(spectrogram "" "^frame 0: bin 30, amplitude 0.5000\nframe 49: bin 75, amplitude 0.5000\n")
hone_example(poisson "" "solution: 0.000000[0-9]\n")

hone_test(large_regressions slow regressions opencl:0 300001 100000000)

if(CUDAToolkit_FOUND)
  hone_example(cuda gpu "^total charge 1.5000, changed by 0.0000\n")
  add_executable(test_cuda_streams test_cuda_streams.c)
  target_link_libraries(test_cuda_streams PRIVATE hone_support)
  hone_test(cuda_streams gpu test_cuda_streams)
  set_tests_properties(cuda_streams PROPERTIES TIMEOUT 120)
  hone_test(cuda_regressions gpu regressions cuda:0 0 100000000)
  hone_test(cuda_random_problems gpu random_problems cuda:0 0 300 20000)
  hone_test(cuda_huge gpu program check --device cuda:0 -f ${CMAKE_CURRENT_SOURCE_DIR}/suites/huge.txt)
endif()

# The targets build everywhere, for the compiler's warnings. With libFuzzer they replay the corpus,
# and then search for a few seconds from a fixed seed.
foreach(name problem wisdom)
  add_library(fuzz_${name}_target OBJECT fuzz/${name}.c)
  target_link_libraries(fuzz_${name}_target PUBLIC hone_cases)
  if(HONE_SANITIZE MATCHES fuzzer-no-link)
    add_executable(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_target -fsanitize=fuzzer)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/found_${name})
    hone_test(fuzz_${name} sanitize fuzz_${name} -seed=1 -max_total_time=4 found_${name}
      ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/corpus/${name} ${CMAKE_CURRENT_SOURCE_DIR}/fixtures)
  endif()
endforeach()
