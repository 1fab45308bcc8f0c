// Defines the Fortran symbols that Eigen and the core call, hidden from other libraries.
#include "bindings/blas.hpp"

#include <pybind11/pybind11.h>

#include <string>

namespace py = pybind11;

// Every argument of these routines is a pointer.
#define P(n) void* a##n
#define A(n) a##n
#define LIST5(F) F(1), F(2), F(3), F(4), F(5)
#define LIST9(F) LIST5(F), F(6), F(7), F(8), F(9)
#define LIST10(F) LIST9(F), F(10)
#define LIST11(F) LIST10(F), F(11)
#define LIST13(F) LIST11(F), F(12), F(13)

#define BLAS_ROUTINES(X) \
  X(dgemm, 13) X(sgemm, 13) X(dgemv, 11) X(sgemv, 11) X(dsyrk, 10) X(ssyrk, 10) X(dtrsm, 11)
#define LAPACK_ROUTINES(X) \
  X(dsytrd, 10)            \
  X(dstedc, 11) X(dormtr, 13) X(ssytrd, 10) X(sstedc, 11) X(sormtr, 13) X(dpotrf, 5) X(dpstrf, 9)

#define FORWARD(name, count)                   \
  static void (*scipy_##name)(LIST##count(P)); \
  extern "C" int name##_(LIST##count(P)) {     \
    scipy_##name(LIST##count(A));              \
    return 0;                                  \
  }
BLAS_ROUTINES(FORWARD)
LAPACK_ROUTINES(FORWARD)

namespace subspan::bindings {
namespace {

void* routine(const py::object& table, const char* name) {
  const py::capsule capsule = table[name];
  // A capsule's name is its C signature.
  if (std::string(capsule.name()).find(", int *") == std::string::npos) {
    throw py::import_error(std::string("subspan needs SciPy's BLAS with 32-bit integers, but ") +
                           name + " is " + capsule.name());
  }
  return capsule.get_pointer();
}

}  // namespace

void load_blas() {
#define LOAD(name, count) \
  scipy_##name = reinterpret_cast<decltype(scipy_##name)>(routine(table, #name));
  py::object table = py::module_::import("scipy.linalg.cython_blas").attr("__pyx_capi__");
  BLAS_ROUTINES(LOAD)
  table = py::module_::import("scipy.linalg.cython_lapack").attr("__pyx_capi__");
  LAPACK_ROUTINES(LOAD)
}

}  // namespace subspan::bindings
