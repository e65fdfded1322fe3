#include "fuzz/cli/verbs.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <limits>

#include "fuzz/runner/errors.h"
#include "fuzz/runner/registry.h"
#include "fuzz/store/corpus.h"
#include "fuzz/store/files.h"
#include "fuzz/store/requirement.h"

namespace sf::cli {
namespace {

namespace fs = std::filesystem;
using runner::Clock;
using runner::Corpus;
using runner::InputError;

/// Becomes the program's twin, which has sanitizers and libFuzzer. Returns if this is the twin, or
/// if there is none.
void hand_over_to_twin(const Invocation& invocation) {
  if (invocation.options.settings.fuzzer != nullptr) return;
  const std::string twin = fs::read_symlink("/proc/self/exe").string() + "-fuzz";
  execv(twin.c_str(), invocation.argv);
}

Corpus read_cases(const std::vector<std::string>& paths) {
  Corpus files;
  for (const std::string& path : paths)
    std::ranges::move(store::read_cases(path), std::back_inserter(files));
  for (const store::CaseFile& file : files) {
    try {
      runner::find_property(file.property);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: property: {}", file.path, error.what()));
    }
  }
  return files;
}

/// The cases that a verb is to run. It starts again in the twin if one of them needs that.
Corpus cases_to_run(const Invocation& invocation, const std::vector<std::string>& paths) {
  Corpus files;
  for (const std::string& path : paths) {
    const Corpus found = read_cases({path});
    if (found.empty()) throw InputError(path + ": there is no case file (*.json) in this folder");
    files.insert(files.end(), found.begin(), found.end());
  }
  if (std::ranges::any_of(files, [](const store::CaseFile& file) {
        return std::ranges::count(file.requirements, store::needs_sanitizers) > 0;
      })) {
    hand_over_to_twin(invocation);
  }
  return files;
}

Corpus read_corpus(const Invocation& invocation) {
  if (fs::is_directory(invocation.corpus)) return read_cases({invocation.corpus});
  if (invocation.options.corpus)
    throw InputError("--corpus: there is no folder " + invocation.corpus);
  return {};
}

ExitStatus list(const Invocation& invocation) {
  for (const std::string& id : runner::select_properties(invocation.options.arguments)) {
    fmt::print("{}\n", id);
  }
  return nothing_new;
}

ExitStatus search(const Invocation& invocation) {
  const Options& options = invocation.options;
  const bool guided = options.verb == Verb::fuzz;
  const std::vector<std::string> ids = runner::select_properties(options.arguments);
  if (guided) hand_over_to_twin(invocation);
  if (guided && options.settings.fuzzer == nullptr) {
    throw runner::CannotRun(
        "fuzz needs this program's twin, built by clang with libFuzzer, beside it");
  }
  const Corpus corpus = read_corpus(invocation);
  Session session(options, invocation.argv[0]);

  const int64_t default_cases = guided ? default_fuzz_cases : default_check_cases;
  runner::Budget budget{.cases = options.cases.value_or(
                            options.time ? std::numeric_limits<int64_t>::max() : default_cases)};
  const auto start = Clock::now();
  for (size_t position = 0; position < ids.size(); ++position) {
    const std::string& id = ids[position];
    session.begin(position, ids.size(), id);
    if (options.time) {
      // An equal share of what is left, so that time one property does not use goes to the rest.
      const auto now = Clock::now();
      const runner::Seconds share = (*options.time - (now - start)) / (ids.size() - position);
      budget.deadline = now + std::chrono::duration_cast<Clock::duration>(share);
    }
    if (guided) {
      const fs::path folder = fs::path(options.out) / "fuzz" / id;
      fs::create_directories(folder);
      session.add(session.supervisor().fuzz(id, budget, corpus, fs::absolute(folder).string()));
    } else {
      session.add(session.supervisor().check(id, budget, corpus));
    }
  }
  return session.finish("property");
}

ExitStatus replay(const Invocation& invocation) {
  const Options& options = invocation.options;
  const Corpus files = cases_to_run(
      invocation, options.arguments.empty() ? std::vector{invocation.corpus} : options.arguments);
  Session session(options, invocation.argv[0]);
  for (size_t position = 0; position < files.size(); ++position) {
    session.begin(position, files.size(), files[position].path);
    session.add(session.supervisor().replay(files[position]));
  }
  return session.finish("case");
}

ExitStatus shrink(const Invocation& invocation) {
  const std::string& path = invocation.options.arguments.front();
  if (fs::is_directory(path)) throw InputError(path + ": shrink takes one case file, not a folder");
  const store::CaseFile file = cases_to_run(invocation, {path}).front();
  const Corpus corpus = read_corpus(invocation);
  Session session(invocation.options, invocation.argv[0]);
  session.begin(0, 1, path);
  session.add(session.supervisor().shrink(file, corpus));
  return session.finish("case");
}

store::CaseFile annotated(store::CaseFile file, const Options& options) {
  file.when = options.when.value_or(file.when);
  file.note = options.note.value_or(file.note);
  // Through the reader, which checks the new fields as it would in a file.
  return store::parse_case_file(to_text(file), file.path);
}

/// The corpus's own file for the case if it has one, so that adding again updates it.
fs::path place_in_corpus(const Invocation& invocation, const store::CaseFile& file,
                         const Corpus& corpus) {
  const auto is_same_case = [&](const store::CaseFile& kept) {
    return kept.property == file.property && hash_of(kept.tree) == hash_of(file.tree);
  };
  const std::string& name = invocation.options.name;
  const auto same = std::ranges::find_if(corpus, [&](const store::CaseFile& kept) {
    return is_same_case(kept) || fs::equivalent(kept.path, file.path);
  });
  if (same != corpus.end() && name.empty()) return same->path;
  fs::path path = store::corpus_path(invocation.corpus, file, name);
  if (fs::exists(path) && !fs::equivalent(path, file.path) &&
      !is_same_case(store::read_case_file(path))) {
    throw InputError(path.string() + " holds another case; give this one another --name");
  }
  return path;
}

ExitStatus corpus_add(const Invocation& invocation) {
  const Options& options = invocation.options;
  const Corpus files = cases_to_run(invocation, options.arguments);
  if (!options.name.empty() && (files.size() > 1 || options.name.find('/') != std::string::npos)) {
    throw InputError("--name: expected a plain file name, for one case");
  }
  runner::Supervisor supervisor(options.settings);
  const Corpus corpus =
      fs::is_directory(invocation.corpus) ? read_cases({invocation.corpus}) : Corpus{};
  for (const store::CaseFile& given : files) {
    store::CaseFile file = supervisor.as_corpus_case(annotated(given, options));
    if (options.expect_pass) file.expects_failure = false;
    if (!file.expects_failure && options.when) {
      throw InputError(given.path + ": --when is for a known fault, and this case is to pass");
    }
    if (!file.expects_failure) file.when.clear();
    const fs::path path = place_in_corpus(invocation, file, corpus);
    const bool existed = fs::exists(path);
    if (existed) {
      const store::CaseFile kept = store::read_case_file(path);
      if (file.note.empty() && !options.note) file.note = kept.note;
      if (file.when.empty() && !options.when && file.fingerprint == kept.fingerprint &&
          file.expects_failure) {
        file.when = kept.when;
      }
      if (file.requirements.empty()) file.requirements = kept.requirements;
    }
    store::write_file(path, to_text(file));
    fmt::print("{} {} as {}\n", existed ? "updated" : "added", report::printable(path.string()),
               file.expects_failure ? "a known fault" : "a case that must pass");
  }
  return nothing_new;
}

}  // namespace

ExitStatus run_verb(const Invocation& invocation) {
  switch (invocation.options.verb) {
    case Verb::list:
      return list(invocation);
    case Verb::check:
    case Verb::fuzz:
      return search(invocation);
    case Verb::replay:
      return replay(invocation);
    case Verb::shrink:
      return shrink(invocation);
    case Verb::corpus_add:
      break;
  }
  return corpus_add(invocation);
}

}  // namespace sf::cli
