#include "fuzz/engine/bytes.h"

#include <algorithm>
#include <array>

#include "fuzz/engine/plain.h"

namespace sf::engine {
namespace {

/// Part of the stored format of a fuzzer's corpus, with the numbering of `plain_kinds`.
constexpr std::string_view fuzz_input_magic = "SF1";
constexpr std::string_view label_start = "shapefuzz ";
constexpr std::array plain_kinds = {Kind::group, Kind::list, Kind::integer,
                                    Kind::real,  Kind::flag, Kind::text};

/// Reading can make only the plain kinds, so bytes from a fuzzer are safe to draw from.
void transfer_plain(Bytes& bytes, Node& node) {
  auto kind = static_cast<size_t>(std::ranges::find(plain_kinds, node.kind) - plain_kinds.begin());
  bytes(kind, node.name);
  if (kind >= plain_kinds.size()) throw BytesError();
  node.kind = plain_kinds.at(kind);
  if (node.kind == Kind::integer || node.kind == Kind::flag) return bytes(node.value);
  if (node.kind == Kind::real) return bytes(node.real);
  if (node.kind == Kind::text) return bytes(node.text);
  bytes.list(node.children, [&](Node& child) { transfer_plain(bytes, child); });
}

struct PlainTree {
  Node root;
};

void transfer(Bytes& bytes, PlainTree& tree) { transfer_plain(bytes, tree.root); }

}  // namespace

void Bytes::varint(uint64_t& value) {
  if (!reading_) {
    uint64_t rest = value;
    for (; rest >= 0x80; rest >>= 7) output_.push_back(static_cast<char>(rest | 0x80));
    output_.push_back(static_cast<char>(rest));
    return;
  }
  value = 0;
  for (int shift = 0; shift < 64 && !input_.empty(); shift += 7) {
    const auto byte = static_cast<uint8_t>(input_.front());
    input_.remove_prefix(1);
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return;
  }
  throw BytesError();
}

size_t Bytes::length(size_t written) {
  uint64_t count = written;
  varint(count);
  if (reading_ && count > input_.size()) throw BytesError();
  return count;
}

void Bytes::one(std::string& text) {
  const size_t count = length(text.size());
  if (reading_) {
    text = input_.substr(0, count);
    input_.remove_prefix(count);
  } else {
    output_ += text;
  }
}

void transfer(Bytes& bytes, Range& range) {
  bytes(range.is_real);
  range.is_real ? bytes(range.special, range.real_lo, range.real_hi) : bytes(range.lo, range.hi);
}

void transfer(Bytes& bytes, Fill::Element& element) { bytes(element.position, element.value); }

void transfer(Bytes& bytes, Node& node) {
  bytes(node.kind, node.name, node.value, node.real, node.range, node.text, node.children);
  if (node.kind != Kind::array) return;
  Fill fill = node.fill ? *node.fill : Fill{};
  bytes(fill.shape, fill.range, fill.pattern, fill.seed, fill.origin, fill.set, fill.crop_at);
  if (bytes.reading()) node.fill = std::make_shared<Fill>(std::move(fill));
}

void transfer(Bytes& bytes, Case& item) { bytes(item.tree, item.dims, item.input_hash); }

std::string to_fuzz_input(const Node& recorded) {
  return std::string(fuzz_input_magic) + to_bytes(PlainTree{to_plain(recorded)});
}

std::string to_fuzz_input(const Node& recorded, std::string_view property) {
  return std::string(label_start).append(property) + '\n' + to_fuzz_input(recorded);
}

std::string_view property_of_fuzz_input(std::string_view input) {
  const size_t end = input.find('\n');
  if (!input.starts_with(label_start) || end == std::string_view::npos) return {};
  return input.substr(label_start.size(), end - label_start.size());
}

std::optional<Node> from_fuzz_input(std::string_view input) {
  if (!property_of_fuzz_input(input).empty()) input.remove_prefix(input.find('\n') + 1);
  if (!input.starts_with(fuzz_input_magic)) return std::nullopt;
  try {
    return from_bytes<PlainTree>(input.substr(fuzz_input_magic.size())).root;
  } catch (const BytesError&) {
    return std::nullopt;
  }
}

}  // namespace sf::engine
