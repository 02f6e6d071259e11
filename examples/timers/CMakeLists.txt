cmake_minimum_required(VERSION 3.16)
project(solver C)

find_package(ranksight REQUIRED)
add_executable(solver solver.c)
target_link_libraries(solver PRIVATE ranksight::timers_mpi)
