// RapidCheck pulls candidates and never says what became of them, where our shrinker calls an
// oracle. But asking for a candidate's sibling means that it passed, and asking for its shrinks
// means that it failed. So each candidate comes from rerunning the current pass on those answers.
#include <memory>
#include <unordered_map>
#include <vector>

#include <shapefuzz/rapidcheck.h>

#include "fuzz/engine/build.h"
#include "fuzz/engine/shrink.h"

namespace sf::detail {
namespace {

using engine::Case;

/// What all the shrinks of one case share.
struct Family {
  engine::Generator generator;
  /// By the draft's hash, so that rerunning a pass does not rerun the generator.
  std::unordered_map<uint64_t, std::optional<Case>> rebuilt;
};

/// A point in a shrink: the state at the start of a pass, and the answers since.
struct Walk {
  std::shared_ptr<Family> family;
  std::shared_ptr<const engine::ShrinkState> start;
  std::vector<bool> answers;
};

class ScriptedOracle final : public engine::Oracle {
 public:
  /// Thrown for the first candidate that has no answer yet.
  struct Question {
    Case candidate;
  };

  explicit ScriptedOracle(const Walk& walk) : walk_(walk) {}

  std::optional<Case> rebuild(const engine::Node& draft, int64_t max_elements) override {
    const auto [entry, is_new] = walk_.family->rebuilt.try_emplace(hash_of(draft));
    if (is_new) entry->second = engine::repair(walk_.family->generator, draft, max_elements);
    return entry->second;
  }

  bool fails(const Case& candidate) override {
    if (asked_ == walk_.answers.size()) throw Question{candidate};
    return walk_.answers[asked_++];
  }

 private:
  const Walk& walk_;
  size_t asked_ = 0;
};

std::optional<Case> next_candidate(Walk& walk) {
  for (;;) {
    engine::ShrinkState state = *walk.start;
    ScriptedOracle oracle(walk);
    try {
      if (!shrink_step(state, oracle)) return std::nullopt;
    } catch (ScriptedOracle::Question& question) {
      return std::move(question.candidate);
    }
    walk.start = std::make_shared<engine::ShrinkState>(std::move(state));
    walk.answers.clear();
    walk.family->rebuilt.clear();
  }
}

rc::Shrinkable<Rerun> shrinkable_at(engine::Node tree, Walk walk);

class Candidates {
 public:
  explicit Candidates(Walk walk) : walk_(std::move(walk)) {}

  rc::Maybe<rc::Shrinkable<Rerun>> operator()() {
    std::optional<Case> candidate = next_candidate(walk_);
    if (!candidate) return rc::Nothing;
    Walk if_it_fails = walk_;
    if_it_fails.answers.push_back(true);
    walk_.answers.push_back(false);
    return shrinkable_at(std::move(candidate->tree), std::move(if_it_fails));
  }

 private:
  Walk walk_;
};

rc::Shrinkable<Rerun> shrinkable_at(engine::Node tree, Walk walk) {
  Rerun rerun = [tree = std::move(tree)](const engine::Generator& generator) {
    engine::repair(generator, tree);
  };
  return rc::shrinkable::lambda([rerun = std::move(rerun)] { return rerun; },
                                [walk = std::move(walk)] { return rc::makeSeq<Candidates>(walk); });
}

}  // namespace

rc::Shrinkable<Rerun> shrinkable_case(const engine::Generator& generator, const rc::Random& random,
                                      int size) {
  constexpr int most_attempts = 100;
  rc::Random seeds = random;
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    if (const auto item = engine::generate(generator, seeds.next(), size + attempt)) {
      return shrinkable_at(item->tree, {.family = std::make_shared<Family>(Family{generator}),
                                        .start = std::make_shared<engine::ShrinkState>(*item)});
    }
  }
  throw rc::GenerationFailure("the generator discarded 100 cases in a row");
}

}  // namespace sf::detail
