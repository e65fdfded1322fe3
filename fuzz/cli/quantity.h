// Numbers with units, as options take them. Each parser throws runner::InputError.
#pragma once

#include <cstdint>
#include <string_view>

#include "fuzz/cli/shard.h"
#include "fuzz/workers/settings.h"

namespace sf::cli {

enum class Zero : uint8_t { refused, allowed };

/// "250ms", "90s", "1.5h", "1h30m"; a bare number is seconds.
runner::Seconds parse_duration(std::string_view option, std::string_view text,
                               Zero zero = Zero::refused);
/// "512M", "4G", "4GiB", in powers of 1024.
int64_t parse_bytes(std::string_view option, std::string_view text);
/// Decimal digits alone.
uint64_t parse_count(std::string_view option, std::string_view text, uint64_t lo, uint64_t hi);

/// "2/4"
Shard parse_shard(std::string_view text);

}  // namespace sf::cli
