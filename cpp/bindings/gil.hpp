// Releasing and taking the GIL, in a way that survives the end of the program.
//
// Before 3.14, Python ends a daemon thread that asks for the GIL during finalisation by calling
// pthread_exit. That unwinds the stack, which aborts at a destructor or an OpenMP region. Such a
// thread is put to sleep instead, as later versions of Python do.
#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

namespace subspan::bindings {

// Calls into Python's C API, and never returns if Python ends the thread meanwhile.
template <class Call>
auto or_sleep_at_exit(Call&& call) {
  try {
    return call();
  } catch (const std::exception&) {
    throw;
  } catch (...) {  // The forced unwind of pthread_exit, which must not be swallowed.
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

// How many threads are computing without the GIL.
inline std::atomic<int> computing_threads{0};

class ReleasedGil {
 public:
  ReleasedGil() {
    ++computing_threads;
    state_ = PyEval_SaveThread();
  }
  ~ReleasedGil() {
    --computing_threads;
    or_sleep_at_exit([&] { PyEval_RestoreThread(state_); });
  }
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;

 private:
  PyThreadState* state_;
};

class HeldGil {
 public:
  HeldGil() : state_(or_sleep_at_exit(PyGILState_Ensure)) {}
  ~HeldGil() { PyGILState_Release(state_); }
  HeldGil(const HeldGil&) = delete;
  HeldGil& operator=(const HeldGil&) = delete;

 private:
  PyGILState_STATE state_;
};

// Calls a Python function, which may release and take the GIL in its turn.
template <class... Arguments>
pybind11::object call_python(pybind11::handle function, Arguments... arguments) {
  const pybind11::tuple packed = pybind11::make_tuple(arguments...);
  PyObject* result =
      or_sleep_at_exit([&] { return PyObject_CallObject(function.ptr(), packed.ptr()); });
  if (!result) throw pybind11::error_already_set();
  return pybind11::reinterpret_steal<pybind11::object>(result);
}

}  // namespace subspan::bindings
