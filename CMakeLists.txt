cmake_minimum_required(VERSION 3.21...4.1)
project(subspan LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  set(is_standalone ON)
endif()
option(SUBSPAN_BENCHMARKS "Build the standalone benchmarks, on a system BLAS" ${is_standalone})
option(SUBSPAN_OPENMP "Use OpenMP if the compiler has it" ON)
option(SUBSPAN_PLAIN_CXX "Use standard C++ alone, as with compilers other than GCC and Clang" OFF)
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

if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang" AND NOT MSVC)
  set(has_gnu_options ON)
else()
  set(SUBSPAN_PLAIN_CXX ON)
endif()
if(SUBSPAN_PLAIN_CXX)
  set(CMAKE_CXX_EXTENSIONS OFF)
endif()

find_package(Eigen3 3.4 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/cpp/bindings/[^/]*$")
add_library(subspan_core STATIC ${core_sources})
target_include_directories(subspan_core PUBLIC cpp)
target_link_libraries(subspan_core PUBLIC Eigen3::Eigen)
target_compile_definitions(subspan_core PUBLIC EIGEN_USE_BLAS EIGEN_DONT_PARALLELIZE EIGEN_MAX_ALIGN_BYTES=64)
target_precompile_headers(subspan_core PRIVATE <Eigen/Core> <Eigen/SparseCore> <functional> <variant>)

if(SUBSPAN_PLAIN_CXX)
  target_compile_definitions(subspan_core PUBLIC SUBSPAN_PLAIN_CXX)
else()
  # These let loops with sqrt and comparisons vectorise. Unlike -ffast-math, they change no result.
  target_compile_options(subspan_core PUBLIC -fno-math-errno -fno-trapping-math -fopenmp-simd)
  # `omp simd` is a hint, and Clang warns where it declines one.
  target_compile_options(subspan_core PUBLIC $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed>)
endif()

# The plain build ignores `#pragma omp simd`, so it must not warn of unknown pragmas.
if(has_gnu_options)
  target_compile_options(subspan_core PUBLIC -Wall -Wextra $<$<BOOL:${SUBSPAN_WERROR}>:-Werror>
                         "$<$<BOOL:${SUBSPAN_PLAIN_CXX}>:-Wpedantic;-Wno-unknown-pragmas>")
elseif(MSVC)
  target_compile_options(subspan_core PUBLIC /utf-8 /bigobj /Zc:preprocessor /wd4068
                         $<$<BOOL:${SUBSPAN_WERROR}>:/WX>)
endif()

if(SUBSPAN_SANITIZE)
  if(NOT has_gnu_options)
    message(FATAL_ERROR "SUBSPAN_SANITIZE needs GCC or Clang")
  endif()
  target_compile_options(subspan_core PUBLIC -O1 -g1 -UNDEBUG -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_link_options(subspan_core PUBLIC -fsanitize=address,undefined)
endif()

if(SUBSPAN_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND AND SUBSPAN_PLAIN_CXX)
    # Only these files start threads. An OpenMP older than 4.0 would refuse the others' `omp simd`.
    set_source_files_properties(cpp/runtime/parallel.cpp cpp/runtime/runtime.cpp PROPERTIES
                                COMPILE_FLAGS "${OpenMP_CXX_FLAGS}" SKIP_PRECOMPILE_HEADERS ON
                                INCLUDE_DIRECTORIES "${OpenMP_CXX_INCLUDE_DIRS}")
    target_link_libraries(subspan_core PUBLIC ${OpenMP_CXX_LIBRARIES})
  elseif(OpenMP_CXX_FOUND)
    target_link_libraries(subspan_core PUBLIC OpenMP::OpenMP_CXX)
  endif()
endif()

if(SKBUILD)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${binding_sources})
  # Each file would spend most of its time on the same templates of pybind11. blas.cpp stays apart,
  # as it defines routines that Eigen declares with other types.
  set_target_properties(_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  set_source_files_properties(cpp/bindings/blas.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(_core PRIVATE subspan_core)
  install(TARGETS _core LIBRARY DESTINATION subspan)
endif()

if(SUBSPAN_BENCHMARKS)
  add_subdirectory(bench/cpp)
endif()
