#include "fuzz/property/trial.h"

#include <fmt/format.h>

#include <algorithm>

#include <shapefuzz/expect.h>

#include "fuzz/engine/bytes.h"
#include "fuzz/engine/hash.h"
#include "fuzz/property/backend.h"
#include "fuzz/property/errors.h"
#include "fuzz/property/large.h"
#include "fuzz/property/unchecked.h"
#include "fuzz/tensor/picture.h"
#include "fuzz/tensor/storage.h"

namespace sf::runner {
namespace {

using engine::combine;

bool is_full_report_wanted = true;

Verdict failed(FailureKind kind, std::string cause, std::string message, bool spoils = false) {
  cause.resize(std::min(cause.size(), max_cause_size));
  message.resize(std::min(message.size(), max_message_size));
  return {.outcome = Outcome::fail,
          .failure = {.kind = kind, .cause = std::move(cause), .message = std::move(message)},
          .spoils_worker = spoils};
}

template <class Call>
Verdict verdict_of(const Call& call) {
  try {
    call();
    return {};
  } catch (const engine::Discard&) {
    return {.outcome = Outcome::discard};
  } catch (const MismatchAtLine& mismatch) {
    Verdict verdict = failed(FailureKind::mismatch, mismatch.label, mismatch.message);
    verdict.failure.site = combine(0, mismatch.source_line);
    verdict.failure.source_line = mismatch.source_line;
    return verdict;
  } catch (const MismatchAmongOthers& mismatch) {
    Verdict verdict = failed(FailureKind::mismatch, mismatch.label, mismatch.message);
    verdict.failure.site = combine(0, mismatch.other_labels);
    verdict.failure.other_labels = mismatch.other_labels;
    return verdict;
  } catch (const Mismatch& mismatch) {
    return failed(FailureKind::mismatch, mismatch.label, mismatch.message);
  } catch (const DeviceFault& fault) {
    return failed(FailureKind::sanitizer, fault.cause, fault.message);
  } catch (...) {
    const Thrown thrown = read_current_exception();
    // These two are how a Python test gives its verdict.
    if (thrown.type != "AssertionError" && thrown.type != "Failed" && skips_refused_size(thrown))
      return {.outcome = Outcome::discard};
    if (thrown.is_out_of_memory) return failed(FailureKind::memory, "", thrown.message, true);
    Verdict verdict =
        failed(FailureKind::exception, thrown.type, thrown.message, thrown.spoils_device);
    verdict.failure.site = thrown.site;
    verdict.failure.call_site = thrown.spoils_device ? any_call_site : thrown.call_site;
    verdict.failure.source_line = thrown.source_line;
    return verdict;
  }
}

uint64_t add_to_digest(uint64_t digest, const Array& array) {
  digest = combine(combine(digest, type_string(array)), to_string(array.strides()));
  const Array values = array.is_contiguous() ? array : array.copy();
  const auto size = static_cast<size_t>(values.numel() * size_of(values.dtype()));
  return combine(combine(digest, array.offset()),
                 std::string_view(reinterpret_cast<const char*>(values.data()), size));
}

std::string type_of(const detail::InputRow& row) {
  if (row.scalar_type != "complex") return type_string(row.array, row.text);
  return type_string(row.array.select(-1, 0), row.text)
      .replace(0, 3, row.array.dtype() == f32 ? "c64" : "c128");
}

/// Stricter than `is_contiguous`: a kernel may use the stride of an axis of size 1.
bool has_usual_strides(const Array& array) {
  int64_t usual = 1;
  for (int64_t axis = array.rank(); axis-- > 0;) {
    if (array.strides()[axis] != usual) return array.numel() == 0;
    usual *= array.shape()[axis];
  }
  return true;
}

std::string contents_of(const Array& array) {
  std::string text = values_string(array);
  if (!has_usual_strides(array)) text += ", strides " + to_string(array.strides());
  if (array.offset() != 0) text += fmt::format(", offset {}", array.offset());
  return text;
}

}  // namespace

engine::Generator generator_of(const Property& property, std::unique_ptr<detail::Trial>& trial) {
  return [&](Source& source) {
    trial.reset();
    is_case_very_large = is_very_large(source);
    is_past_usual_bounds = false;
    trial = property.generate(source);
  };
}

Verdict judge(std::unique_ptr<detail::Trial> trial) {
  Backend& backend = current_backend();
  Verdict verdict;
  bool guard_was_hit = false;
  do {
    restart_timeout();
    verdict = verdict_of([&] {
      backend.before_case();
      trial->run();
    });
    // A device's late error explains whatever else the check saw, as does its refusal to run.
    Verdict late = verdict_of([&] {
      backend.after_case();
      guard_was_hit = backend.take_guard_hit();
    });
    if (late.outcome != Outcome::pass && !verdict.spoils_worker) verdict = std::move(late);
  } while (verdict.outcome == Outcome::pass && !guard_was_hit && backend.has_another_round());
  if (const std::string round = verdict.outcome == Outcome::pass ? "" : backend.leave_rounds();
      !round.empty()) {
    verdict.failure.message.resize(std::min(verdict.failure.message.size(), max_message_size / 2));
    verdict.failure.message += "\n" + round.substr(0, (max_message_size / 2) - 1);
  }
  if (verdict.outcome == Outcome::fail) verdict.failure.trace = backend.take_trace();
  verdict.unchecked = take_unchecked();
  trial.reset();
  if (Storage::take_guard_hit() || guard_was_hit) {
    return failed(FailureKind::crash, "guard bytes", "wrote just outside an array's memory", true);
  }
  return verdict;
}

bool wants_full_report() { return is_full_report_wanted; }

void set_full_report(bool wanted) { is_full_report_wanted = wanted; }

Shown show(const detail::Trial& trial, const engine::Node& tree) {
  Description description;
  trial.show(description);
  Shown shown;
  const bool is_described = std::ranges::any_of(description.rows(), &detail::InputRow::in_digest);
  uint64_t digest = is_described ? 0 : combine(0, engine::to_fuzz_input(tree));
  for (const detail::InputRow& row : description.rows()) {
    if (row.array.defined()) {
      shown.rows.push_back({row.name, type_of(row), contents_of(row.array)});
      digest = add_to_digest(digest, row.array);
      if (row.requires_grad) digest = combine(digest, "grad");
    } else {
      shown.rows.push_back({.name = row.name, .text = row.text});
      if (row.in_digest) digest = combine(digest, row.text);
    }
  }
  shown.digest = versioned_hash(digest);
  shown.picture = description.picture();
  if (shown.picture.grids.empty() && shown.picture.nodes.empty()) {
    shown.picture = tensor::picture_of_arrays(description.rows());
  }
  return shown;
}

}  // namespace sf::runner
