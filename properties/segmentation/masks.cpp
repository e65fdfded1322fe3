#include "properties/segmentation/masks.h"

#include <array>
#include <string>

namespace sf::segment {
namespace {

constexpr std::array<std::string_view, 5> form_names = {"index", "one_hot", "probabilities",
                                                        "logits", "rgb"};
constexpr std::array<const char*, 4> channel_suffixes = {"", "_first", "_last", "_wrapped"};

}  // namespace

std::string_view name_of(Task task) {
  constexpr std::array<std::string_view, 3> names = {"multiclass", "binary", "multilabel"};
  return names.at(static_cast<size_t>(task));
}

std::string_view name_of(Form form) { return form_names.at(static_cast<size_t>(form)); }

std::string_view name_of(Encoding encoding) {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> all;
    for (const std::string_view form : form_names) {
      for (const char* suffix : channel_suffixes) all.push_back(std::string(form) + suffix);
    }
    return all;
  }();
  return names.at((static_cast<size_t>(encoding.form) * channel_suffixes.size()) +
                  static_cast<size_t>(encoding.channels));
}

std::string_view name_of(Pooling pooling) {
  constexpr std::array<std::string_view, 3> names = {"batch", "per_sample", "sample_mean"};
  return names.at(static_cast<size_t>(pooling));
}

std::string_view name_of(Reduction reduction) {
  constexpr std::array<std::string_view, 4> names = {"none", "macro", "micro", "weighted"};
  return names.at(static_cast<size_t>(reduction));
}

std::string_view name_of(Absent absent) {
  constexpr std::array<std::string_view, 4> names = {"nan", "zero", "one", "nan_unless_in_target"};
  return names.at(static_cast<size_t>(absent));
}

}  // namespace sf::segment
