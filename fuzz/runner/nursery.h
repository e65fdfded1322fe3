// Starts the processes of workers. A GPU's context takes seconds to make, and each step that
// shrinks a CUDA error spoils one, so spares make theirs in the meantime.
#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "fuzz/runner/board.h"
#include "fuzz/runner/process.h"
#include "fuzz/runner/settings.h"

namespace sf::runner {

/// A process that has run nothing. Its first message says whether the device opened.
struct Recruit {
  std::unique_ptr<Shared<Seat>> seat;
  std::shared_ptr<Process> process;
};

class Nursery {
 public:
  Nursery(const Settings& settings, Board& board) : settings_(settings), board_(board) {}

  /// The oldest spare, which a new one replaces.
  Recruit take();
  Board& board() const { return board_; }

  /// By how much, in all, the cases of one process may overrun their limit.
  Seconds warm_up() const { return warm_up_; }
  void allow_warm_up(Seconds time) { warm_up_ = std::max(warm_up_, time); }
  void forget_warm_up() { warm_up_ = {}; }

  /// Of every process, since one that is idle may have a thread or a child that prints.
  void trim_output() const;

 private:
  const Settings& settings_;
  Board& board_;
  Seconds warm_up_{};
  std::deque<Recruit> spares_;
  /// By number. That of a process that has gone is given to the next.
  std::vector<std::weak_ptr<Process>> living_;
};

}  // namespace sf::runner
