// Runs one search of a GoogleTest test in a new process of the same program, as a death test in the
// "threadsafe" style runs. That process runs the test alone, up to the search, and then ends.
#pragma once

#include <functional>

#include <shapefuzz/find.h>

namespace sf::embed {

/// `number` counts the test's searches from 1. Throws runner::CannotRun, with the other process's
/// error if it had one.
FindResult search_in_rerun(const detail::TestRun& run, int number);

/// Whether `search_in_rerun` started this process.
bool is_rerun();

/// In a rerun. If this is the search that was asked for, runs it, hands over what came of it and
/// ends the process. Any other search is left to the first process.
void answer_if_asked_for(const detail::TestRun& run, int number,
                         const std::function<FindResult()>& search);

}  // namespace sf::embed
