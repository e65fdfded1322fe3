// Draws the arguments' dtypes, layouts and values, for the sizes that draw.cpp has drawn.
#pragma once

#include "fuzz/engine/drawer.h"
#include "fuzz/signature/draw.h"

namespace sf::signature {

/// The case is discarded without it.
template <class T>
T assumed(std::optional<T> value) {
  if (!value) throw engine::Discard{};
  return *std::move(value);
}

/// What a case file calls an option. Strings are in quotes only beside other kinds of value.
std::vector<std::string> labels_of(const std::vector<detail::Constant>& options);

/// Draws nothing if there is only one.
size_t choose(Source& source, const std::string& name, const std::vector<std::string>& labels);

/// Fills in `input`. An `index` is that of a parameter.
class ValueDraw {
 public:
  ValueDraw(const Signature& signature, Source& source, int64_t most_filled, Input& input)
      : signature_(signature), source_(source), most_filled_(most_filled), input_(input) {}

  /// Before all else.
  void draw_dtypes();
  /// Adds a tensor to the argument, for the dims as they are now.
  void draw_operand(size_t index, std::optional<Values> values = {});
  /// No length exceeds a mask that is made from it.
  void draw_lengths(size_t index);
  /// Draws what is left, once the lists and the lengths are there.
  void finish_argument(size_t index);

  /// One for each parameter.
  const std::vector<ElementType>& dtypes() const { return dtypes_; }

 private:
  ElementType one_of(const std::string& name, const std::vector<ElementType>& dtypes);
  void ignore_some(const std::string& name, int64_t ignored, detail::Operand& operand);
  void draw_choice(const Parameter& parameter, detail::Argument& argument);
  void draw_real(const Parameter& parameter, detail::Argument& argument);

  const Signature& signature_;
  Source& source_;
  int64_t most_filled_;
  Input& input_;
  std::vector<ElementType> dtypes_;
};

}  // namespace sf::signature
