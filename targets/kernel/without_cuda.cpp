// Takes the place of the .cu files in a build with no CUDA compiler.
#include "targets/collate/kernel/job.h"
#include "targets/kernel/refuse.h"
#include "targets/kinematics/kernel/job.h"
#include "targets/optimizer/kernel/job.h"
#include "targets/segmentation/kernel/job.h"

namespace sf::kernel {
namespace {

[[noreturn]] void refuse_call(std::string_view call) {
  refuse(call, "the kernels were built without CUDA; build them with nvcc on the PATH");
}

}  // namespace

void pad_on_cuda(const PadJob& /*job*/, const Queue& /*queue*/) { refuse_call("pad"); }
void fk_on_cuda(const FkJob& /*job*/, const Queue& /*queue*/) { refuse_call("fk"); }
void ik_on_cuda(const IkJob& /*job*/, const Queue& /*queue*/) { refuse_call("ik"); }
void step_on_cuda(const StepJob& /*job*/, const Queue& /*queue*/) { refuse_call("optimizer step"); }
void add_confusion_on_cuda(const ConfusionJob& /*job*/, const Queue& /*queue*/) {
  refuse_call("confusion");
}
void overlap_on_cuda(const OverlapJob& /*job*/, const Queue& /*queue*/) { refuse_call("overlap"); }

}  // namespace sf::kernel
