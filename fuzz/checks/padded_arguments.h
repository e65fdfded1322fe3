// Where a signature's arguments are padded, and other arguments with the same real places.
#pragma once

#include "fuzz/checks/samples.h"

namespace sf::checks {

class PaddedArguments {
 public:
  /// `name` is that of a mask or of lengths. Throws InputError.
  PaddedArguments(const signature::Signature& signature, const std::string& name);

  /// Of the padded axis.
  const std::string& dim_name() const { return dim_name_; }
  bool is_left() const { return is_left_; }

  /// With an optional mask that is None, the function was told of no padding.
  bool lacks_mask(const Subject& subject) const;
  Indices lengths(const Subject& subject) const;
  int64_t padded_size(const Subject& subject) const;
  /// The least padded size from `least` on that the signature allows; else the case's own.
  int64_t allowed_from(const Subject& subject, int64_t least) const;

  // `arguments` have the shapes of the subject's.

  /// With other values under the padding.
  Arguments refilled(const Subject& subject, const Arguments& arguments) const;
  /// Padded or cut to `size`. Lengths, and values that the size bounds, are cut to fit.
  Arguments resized(const Subject& subject, Arguments arguments, int64_t size) const;
  /// Whether `resized` changes nothing at a real place.
  bool can_trim(const Subject& subject, int64_t size) const;

 private:
  void require_separable(const signature::Signature& signature,
                         const signature::Parameter& parameter) const;
  engine::Dims dims_with(const Subject& subject, int64_t size) const;

  size_t lengths_ = 0;
  std::string batch_name_;
  std::string dim_name_;
  /// Nothing if the samples are padded to the longest.
  std::optional<size_t> dim_;
  bool is_left_ = false;
};

}  // namespace sf::checks
