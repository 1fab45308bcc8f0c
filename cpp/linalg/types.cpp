#include "linalg/types.hpp"

#include <cstdint>

#if defined(__linux__) && !defined(SUBSPAN_PLAIN_CXX)
#include <sys/mman.h>
#endif

namespace subspan {

void advise_huge_pages([[maybe_unused]] void* data, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::uintptr_t kPage = 4096;
  if (bytes < (std::size_t{4} << 20)) return;
  const std::uintptr_t skip = kPage - reinterpret_cast<std::uintptr_t>(data) % kPage;
  madvise(static_cast<char*>(data) + skip, bytes - skip, MADV_HUGEPAGE);
#endif
}

}  // namespace subspan
