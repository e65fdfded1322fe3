// The inputs that a fuzzer has kept for one property: a folder that libFuzzer can read too.
#pragma once

#include <deque>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <string_view>

namespace sf::runner {

/// Several processes may share the folder. libFuzzer is not left to write it, because it does so
/// neither atomically nor with a word when the disk is full.
class WorkingCorpus {
 public:
  explicit WorkingCorpus(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Queues the files that this object has not met, shortest first.
  void scan();
  std::optional<std::string> next();
  /// Deletes the file that `next` last read.
  void remove_last() const;
  /// Leaves the queued files unread.
  void skip_rest() { queue_.clear(); }

  /// Throws std::system_error, which names the file.
  void add(std::string_view input);
  void remove(std::string_view input);

 private:
  std::filesystem::path folder_;
  std::set<std::string> met_;
  std::deque<std::string> queue_;
  std::string last_;
};

}  // namespace sf::runner
