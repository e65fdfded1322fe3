// How a run ends: its files, its last lines and its exit status.
#pragma once

#include "fuzz/cli/invocation.h"
#include "fuzz/record/folder.h"

namespace sf::cli {

/// A part that has no results yet.
record::Part new_part(const Options& options);

// A run that is killed, or meets a full disk, must not leave an earlier run's results on show.
/// Those of `--json` and `--junit`.
void remove_requested_files(const Options& options);
void remove_report(const record::Folder& folder);

/// Writes the files of `--json` and `--junit`, and prints one line.
ExitStatus finish_plainly(const Invocation& invocation, const record::Part& part);

/// Writes the folder's page, XML, Markdown and JSON from its record.
void write_report(const Invocation& invocation, const record::Folder& folder);
/// The same, and prints the verdict and writes the files of `--json` and `--junit`.
ExitStatus publish(const Invocation& invocation, const record::Folder& folder);

}  // namespace sf::cli
