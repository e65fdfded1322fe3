// Makes the inputs that turn a comparison in the code the other way.
//
// It guesses which draw an operand came from (engine/operands.h), and changes that draw alone, so
// that the conditions before it still hold. What the next run compares then shows whether the guess
// was right, how far there is still to go, or which earlier condition has to be met again.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <unordered_map>

#include "fuzz/engine/build.h"
#include "fuzz/engine/operands.h"
#include "fuzz/search/focus.h"

namespace sf::runner {

class Solver {
 public:
  explicit Solver(const engine::Generator& generator) : generator_(generator) {}

  /// After each input that passed. `is_own` if it is the case that this solver gave last.
  void add(const ParentPtr& input, bool is_own, engine::Random& random);

  // Each gives nothing if it has no such case.
  /// The next step of an attempt that has not ended.
  std::optional<engine::Case> next_step(engine::Random& random);
  /// Aims at operands that no input has made equal, or has raised above a constant, from the input
  /// that came closest.
  std::optional<engine::Case> approach(engine::Random& random);
  /// Aims at an outcome that `parent` lacks and few inputs have had, so that rare ones combine.
  std::optional<engine::Case> combine(const ParentPtr& parent, engine::Random& random);

  /// Of the draw that its last case has changed.
  uint64_t last_role() const { return attempt_.change.role; }

 private:
  struct Aim {
    uint16_t site = 0;
    Relation relation = equal;
  };

  struct Site {
    /// For each Relation, the inputs that had it and the attempts at it.
    std::array<int64_t, 3> hits{};
    std::array<int64_t, 3> attempts{};
    /// While there is something to aim at: the input that came closest.
    ParentPtr closest;
    Operands operands;
    /// Whether they have ever been others.
    bool has_moved = false;
    /// The time of the inputs that came here, and of the attempts since they last came closer.
    double taken = 0;
    double tried = 0;
    /// How much less likely than others it is to be a condition on sizes.
    double doubt = 1;
    /// By role: above 1 for draws that have moved the operands, below for those that have not.
    std::map<uint64_t, double> credit;

    int64_t all_hits() const { return hits[less] + hits[equal] + hits[greater]; }
  };

  struct Attempt {
    Aim aim;
    /// It came to the aim's site.
    ParentPtr origin;
    int steps = 0;
    /// The last step: this change to `parent`, for the sake of `step_aim`.
    ParentPtr parent;
    engine::Guess change;
    Aim step_aim;
  };

  void note(const Comparison& comparison, const ParentPtr& input);
  std::optional<engine::Case> start(const ParentPtr& parent, Aim aim, engine::Random& random);
  void charge(Site& site, double seconds);
  /// False if no draw can be changed. That of the role `spent` has done what it can.
  bool plan_guess(const ParentPtr& parent, Aim aim, engine::Random& random, uint64_t spent = 0);
  bool plan_after(const ParentPtr& child, engine::Random& random);
  bool plan_repair(const ParentPtr& child, engine::Random& random);

  const engine::Generator& generator_;
  std::unordered_map<uint16_t, Site> sites_;
  /// Inlining makes many sites of one check. They have the same operands, and so share their time.
  std::map<Operands, double> tried_;
  Attempt attempt_;
  bool has_step_ = false;
  /// Of all inputs so far.
  double seconds_ = 0;
};

}  // namespace sf::runner
