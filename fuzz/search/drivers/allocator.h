// Spares the sanitizer the allocations that are not under test.
#pragma once

namespace sf::drivers {

/// From now on, for the small objects that LibTorch allocates on this thread.
void start_pooling();

/// While it lives, for all of this thread's small objects; or, given false, again for no others.
class PoolEverything {
 public:
  explicit PoolEverything(bool pools = true);
  ~PoolEverything();
  PoolEverything(const PoolEverything&) = delete;
  PoolEverything& operator=(const PoolEverything&) = delete;

 private:
  bool outer_;
};

}  // namespace sf::drivers
