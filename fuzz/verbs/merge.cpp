#include "fuzz/verbs/merge.h"

#include <fmt/format.h>

#include <algorithm>

#include "fuzz/cli/outputs.h"
#include "fuzz/corpus/files.h"
#include "fuzz/property/errors.h"
#include "fuzz/record/join.h"
#include "fuzz/report/escape.h"

namespace sf::verbs {
namespace {

using record::Folder;
using record::Part;

std::vector<Part> parts_of(const std::vector<Folder>& sources, const std::string& night) {
  std::vector<Part> parts;
  std::vector<std::string> problems;
  for (const Folder& source : sources) {
    try {
      const std::vector<Part> own = source.parts();
      parts.insert(parts.end(), own.begin(), own.end());
      if (own.empty())
        problems.push_back(source.path().string() + ": no run has left its run.json there");
    } catch (const runner::BadFile& error) {
      problems.emplace_back(error.what());
    }
  }
  for (Part& part : parts) part.merged = true;
  parts = record::current_parts(std::move(parts), night);

  // A shard that never started, or was lost, has no record. For any other folder that is a mistake.
  const bool none_started = parts.empty() && !night.empty();
  const bool lacks_a_shard = std::ranges::any_of(parts, [&](const Part& part) {
    return std::ranges::count(parts, part.shards, &Part::shards) < part.shards;
  });
  for (const std::string& problem : problems) {
    if (!lacks_a_shard && !none_started) throw runner::InputError(problem);
    fmt::print(stderr, "shapefuzz: {}\n", report::printable(problem));
  }
  if (!none_started) return parts;
  return {{.verb = "nightly", .night = night, .merged = true, .notes = {"No shard started."}}};
}

void refuse_to_replace_a_night(const Folder& out, const std::vector<Folder>& sources) {
  const auto is_out = [&](const Folder& source) { return source.is(out); };
  if (std::ranges::any_of(sources, is_out)) return;
  for (const Part& part : out.parts()) {
    if (part.merged || part.night.empty()) continue;
    throw runner::InputError(out.path().string() +
                             " holds a night of its own; merge it too, or give another --out");
  }
}

}  // namespace

cli::ExitStatus merge(const cli::Invocation& invocation) {
  std::vector<std::string> paths = invocation.options.arguments;
  std::ranges::sort(paths);
  const std::vector<Folder> sources(paths.begin(), paths.end());
  const std::vector<Part> parts = parts_of(sources, invocation.options.night);

  const Folder out(invocation.options.out);
  out.lock();
  refuse_to_replace_a_night(out, sources);
  cli::remove_report(out);
  out.take_files_of(sources);
  for (const Part& part : parts) {
    if (!part.lanes.empty()) out.add_to_history(part);
  }
  out.save(parts);
  return cli::publish(invocation, out);
}

}  // namespace sf::verbs
