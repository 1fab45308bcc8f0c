find_package(benchmark REQUIRED)
find_package(OpenBLAS CONFIG REQUIRED)

add_executable(subspan_bench main.cpp representations.cpp graphs.cpp kernels.cpp neighbours.cpp rows.cpp mixture.cpp)
target_link_libraries(subspan_bench PRIVATE subspan_core benchmark::benchmark ${OpenBLAS_LIBRARIES})
target_precompile_headers(subspan_bench PRIVATE harness.hpp)
