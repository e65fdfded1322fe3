// Picks samples along a dim of the arguments.
#pragma once

#include "fuzz/checks/subject.h"

namespace sf::checks {

/// Places along an axis.
using Indices = std::vector<int64_t>;

/// A run of consecutive samples.
struct Window {
  int64_t start = 0;
  int64_t size = 0;

  bool operator==(const Window&) const = default;
  Indices indices() const;
};

/// A copy with the slices at `indices`.
Array index_select(const Array& array, int64_t axis, const Indices& indices,
                   const Layout& layout = {});

/// The position of the variable `name`. Throws InputError unless it is a dim with several sizes.
size_t varying_dim(const signature::Signature& signature, const std::string& name);

/// The least size from `least` on that the dim may have beside the case's other sizes.
std::optional<int64_t> allowed_from(const Subject& subject, size_t dim, int64_t least);

/// A call on arguments in which `dim` has `size`. Nothing if their lengths miss a `where`, or if
/// the function refuses them.
std::optional<Returned> try_resized(const Subject& subject, const Arguments& arguments,
                                    std::string_view dim, int64_t size);

/// Where a signature has its samples.
class SampleDim {
 public:
  /// Samples that are only reordered may refer to one another: by two axes of one tensor, or by
  /// values in `0..<N`.
  enum class Use : uint8_t { cut, reorder };

  /// Throws InputError if samples cannot be picked along `name`.
  SampleDim(const signature::Signature& signature, std::string name, Use use);

  const std::string& name() const { return name_; }
  size_t variable() const { return variable_; }
  /// Whether an output may have padded the samples: they are a list, or have lengths.
  bool may_be_padded() const { return may_be_padded_; }

  /// Whether they may differ in size.
  bool is_ragged() const { return may_be_padded_ || is_packed_; }

  int64_t size(const Subject& subject) const;
  /// Smaller batches that the signature allows too; none if there are none.
  std::vector<Window> windows(const Subject& subject) const;
  /// `arguments` have the shapes of the subject's.
  Arguments select(const Subject& subject, Arguments arguments, const Indices& samples) const;

 private:
  /// It also notes whether the samples are padded or packed.
  void require_separable(const signature::Signature& signature,
                         const signature::Parameter& parameter, Use use);
  /// Whether `name` is `sum(n)` or the like, of lengths that have this dim.
  bool follows_own_lengths(const signature::Signature& signature, std::string_view name) const;
  void select_by_lengths(const Subject& subject, const Indices& samples,
                         signature::Input& input) const;

  std::string name_;
  size_t variable_ = 0;
  bool may_be_padded_ = false;
  bool is_packed_ = false;
};

}  // namespace sf::checks
