#include <c10/util/Backtrace.h>
#include <c10/util/Logging.h>
#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <span>
#include <string_view>
#include <vector>

#include "fuzz/aten/aten_backend.h"

namespace sf::aten {
namespace {

/// In the order of an error's stack, from the innermost frame outwards.
enum class Code : uint8_t { program, c10, operators };

struct Segment {
  uintptr_t start;
  uintptr_t size;
  Code code;
};

std::vector<Segment> segments;
std::atomic<uint64_t> last_site;

int add_segments(dl_phdr_info* library, size_t /*size*/, void* /*data*/) {
  std::string_view name = library->dlpi_name;
  name.remove_prefix(name.rfind('/') + 1);
  const bool is_c10 = name.starts_with("libc10");
  if (!is_c10 && !name.starts_with("libtorch.") && !name.starts_with("libtorch_c")) return 0;
  for (const auto& header : std::span(library->dlpi_phdr, library->dlpi_phnum)) {
    if (header.p_type != PT_LOAD) continue;
    segments.push_back({library->dlpi_addr + header.p_vaddr, header.p_memsz,
                        is_c10 ? Code::c10 : Code::operators});
  }
  return 0;
}

Code code_at(uintptr_t address) {
  const auto found = std::ranges::find_if(
      segments, [&](const Segment& segment) { return address - segment.start < segment.size; });
  return found == segments.end() ? Code::program : found->code;
}

/// Stops where the stack comes back to the program. The first frames are this file's own.
_Unwind_Reason_Code visit_frame(_Unwind_Context* frame, void* state) {
  Code& reached = *static_cast<Code*>(state);
  const uintptr_t address = _Unwind_GetIP(frame);
  const Code code = code_at(address);
  if (code == Code::program && reached != Code::program) {
    if (reached == Code::operators) last_site = address;
    return _URC_END_OF_STACK;
  }
  reached = std::max(reached, code);
  return _URC_NO_REASON;
}

}  // namespace

void track_call_sites() {
  segments.clear();
  dl_iterate_phdr(add_segments, nullptr);
  c10::SetStackTraceFetcher(std::function<c10::Backtrace()>([] {
    last_site = 0;
    Code reached = Code::program;
    _Unwind_Backtrace(visit_frame, &reached);
    return c10::get_lazy_backtrace(/*frames_to_skip=*/1);
  }));
}

uint64_t last_call_site() { return last_site; }

}  // namespace sf::aten
