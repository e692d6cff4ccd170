# Builds solver.c, for cmake.yaml.
cmake_minimum_required(VERSION 3.18)
project(solver C)
find_package(MPI REQUIRED COMPONENTS C)
find_package(OpenMP REQUIRED COMPONENTS C)
add_executable(solver solver.c)
target_link_libraries(solver PRIVATE MPI::MPI_C OpenMP::OpenMP_C m)
