add_library(hone_testing STATIC cases.c interpreter.c machine.c)
target_link_libraries(hone_testing PUBLIC hone_tools)
add_executable(random_problems random_problems.c)
target_link_libraries(random_problems PRIVATE hone_testing)
