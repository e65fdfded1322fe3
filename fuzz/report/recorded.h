// Turns a result into what a run's folder keeps of it.
#pragma once

#include <filesystem>

#include "fuzz/record/part.h"
#include "fuzz/search/result.h"
#include "fuzz/workers/settings.h"

namespace sf::report {

record::Result recorded(const runner::Result& result, const runner::Settings& settings,
                        const std::filesystem::path& folder);

/// Where the finding's file is, for one who reads the run in `folder`.
std::string file_of(const record::Finding& finding, const std::filesystem::path& folder);

/// The options that a replay needs to fail as the run did, each after a space.
std::string replay_options(const runner::Settings& settings);

}  // namespace sf::report
