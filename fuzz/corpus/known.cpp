#include "fuzz/corpus/known.h"

#include <algorithm>

#include "fuzz/corpus/place.h"
#include "fuzz/engine/hash.h"

namespace sf::runner {

KnownFaults::KnownFaults(std::string property, std::vector<KnownFault> faults)
    : property_(std::move(property)), faults_(std::move(faults)) {
  for (const KnownFault& fault : faults_) {
    conditions_.emplace_back();
    if (!fault.when.empty()) conditions_.back().emplace(fault.when);
  }
}

bool KnownFaults::is_like(const KnownFault& fault, const Failure& failure) const {
  return fault.fingerprint == fingerprint(property_, failure) && fault.place == place_of(failure);
}

bool KnownFaults::any_like(const Failure& failure) const {
  return std::ranges::any_of(faults_,
                             [&](const KnownFault& fault) { return is_like(fault, failure); });
}

bool KnownFaults::any_like_without_when(const Failure& failure) const {
  return std::ranges::any_of(faults_, [&](const KnownFault& fault) {
    return fault.when.empty() && is_like(fault, failure);
  });
}

bool KnownFaults::when_holds(size_t fault, const engine::Dims& dims) const {
  return conditions_[fault] && conditions_[fault]->holds(dims);
}

const KnownFault* KnownFaults::covering(const Failure& failure, const engine::Dims& dims) const {
  // The dims are then those of another call.
  if (failure.unreached_calls > 0) return nullptr;
  for (size_t i = 0; i < faults_.size(); ++i) {
    if (is_like(faults_[i], failure) && when_holds(i, dims)) return &faults_[i];
  }
  return nullptr;
}

const KnownFault* KnownFaults::explaining(const Failure& failure, const engine::Case& item) const {
  const KnownFault* covers = covering(failure, item.dims);
  const uint64_t hash = hash_of(item.tree);
  const auto same = std::ranges::find_if(faults_, [&](const KnownFault& fault) {
    return is_like(fault, failure) && hash_of(fault.item.tree) == hash &&
           (covers == nullptr || !fault.when.empty());
  });
  return same == faults_.end() ? covers : &*same;
}

uint64_t KnownFaults::group_of(const Failure& failure, const engine::Dims& dims) const {
  const KnownFault* fault = covering(failure, dims);
  const uint64_t place = any_like(failure) ? place_of(failure) : 0;
  return engine::combine(engine::combine(symptom_of(failure), place),
                         fault != nullptr ? fault->when : "");
}

}  // namespace sf::runner
