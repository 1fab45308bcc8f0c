cmake_minimum_required(VERSION 3.21...4.1)
project(subspan LANGUAGES CXX)

option(SUBSPAN_BENCHMARKS "Build the standalone benchmarks, on a system BLAS" ${PROJECT_IS_TOP_LEVEL})
option(SUBSPAN_OPENMP "Use OpenMP if the compiler has it" ON)
option(SUBSPAN_SANITIZE "Build with AddressSanitizer, UBSan and Eigen's assertions" OFF)
option(SUBSPAN_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# The extension defines BLAS's symbols, which no other library may see.
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(Eigen3 3.4 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/cpp/bindings/[^/]*$")
add_library(subspan_core STATIC ${core_sources})
target_include_directories(subspan_core PUBLIC cpp)
target_link_libraries(subspan_core PUBLIC Eigen3::Eigen)
target_compile_definitions(subspan_core PUBLIC EIGEN_USE_BLAS EIGEN_DONT_PARALLELIZE EIGEN_MAX_ALIGN_BYTES=64)
target_precompile_headers(subspan_core PRIVATE <Eigen/Core> <Eigen/SparseCore> <functional> <variant>)

# These let loops with sqrt and comparisons vectorise. Unlike -ffast-math, they change no result.
target_compile_options(subspan_core PUBLIC -fno-math-errno -fno-trapping-math -fopenmp-simd)
target_compile_options(subspan_core PUBLIC -Wall -Wextra $<$<BOOL:${SUBSPAN_WERROR}>:-Werror>)

if(SUBSPAN_SANITIZE)
  target_compile_options(subspan_core PUBLIC -O1 -g1 -UNDEBUG -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(subspan_core PUBLIC -fsanitize=address,undefined)
endif()

if(SUBSPAN_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(subspan_core PUBLIC OpenMP::OpenMP_CXX)
  endif()
endif()

include(CheckCXXSourceCompiles)
check_cxx_source_compiles([[
  template <class T> __attribute__((target_clones("arch=x86-64-v3", "default"))) T f(T x) { return x; }
  int main() { return f(0); }
]] SUBSPAN_TARGET_CLONES)
if(SUBSPAN_TARGET_CLONES)
  target_compile_definitions(subspan_core PUBLIC SUBSPAN_TARGET_CLONES)
endif()

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  target_link_libraries(_core PRIVATE subspan_core)
  install(TARGETS _core LIBRARY DESTINATION subspan)
elseif(SUBSPAN_BENCHMARKS)
  add_subdirectory(bench/cpp)
endif()
