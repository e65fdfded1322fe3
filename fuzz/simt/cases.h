// simt runs CUDA kernels on the CPU and checks every access. docs/simt.md is the guide.
//
// ptx/ reads the kernels, instructions/ decodes them, and machine/ runs them: start at its
// launch.h. runtime/ stands in for CUDA's libraries. This folder joins them to the harness.
#pragma once

#include <functional>

#include "fuzz/simt/runtime/control.h"

namespace sf::simt {

/// After a case: throws its DeviceFault, or refuses the property if it needed what simt lacks.
Report judge_case(const Control& control);
/// Those that `judge_case` has seen since the last call.
int64_t take_launches();
/// As Backend::without_tf32.
void without_tf32(const Control& control, const std::function<void()>& work);
/// As Backend::trace_kernels.
void trace_branches(const Control& control, std::function<void(uint64_t)> add);

}  // namespace sf::simt
