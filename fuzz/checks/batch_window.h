// A run of consecutive samples, cut from the arguments of a batch.
#pragma once

#include "fuzz/checks/subject.h"

namespace sf::checks {

struct Window {
  int64_t start = 0;
  int64_t size = 0;

  bool operator==(const Window&) const = default;
};

/// Where a signature has its batch.
class BatchDim {
 public:
  /// Throws InputError if samples cannot be cut along `name`.
  BatchDim(const signature::Signature& signature, std::string name);

  const std::string& name() const { return name_; }
  /// Whether it is the length of a list, whose samples an output may have padded.
  bool is_list_length() const { return is_list_length_; }

  int64_t size(const Subject& subject) const;
  /// Smaller batches that the signature allows too; none if there are none.
  std::vector<Window> windows(const Subject& subject) const;
  /// `arguments` have the shapes of the subject's.
  Arguments cut(const Subject& subject, Arguments arguments, Window window) const;

 private:
  void place(const signature::Signature& signature, const signature::Parameter& parameter);

  std::string name_;
  size_t variable_ = 0;
  bool is_list_length_ = false;
};

}  // namespace sf::checks
