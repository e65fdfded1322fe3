// What a supervisor asks of a worker, and the replies. All of it is plain data, so that a worker
// needs nothing from the process that started it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "fuzz/corpus/known.h"
#include "fuzz/engine/bytes.h"
#include "fuzz/property/trial.h"

namespace sf {

void transfer(engine::Bytes& bytes, Array& it);
namespace detail {
inline void transfer(engine::Bytes& bytes, InputRow& it) {
  bytes(it.name, it.array, it.text, it.requires_grad, it.scalar_type);
}
}  // namespace detail
inline void transfer(engine::Bytes& bytes, Picture::Cell& it) { bytes(it.text, it.group); }
inline void transfer(engine::Bytes& bytes, Picture::Row& it) { bytes(it.label, it.cells); }
inline void transfer(engine::Bytes& bytes, Picture::Grid& it) { bytes(it.title, it.rows); }
inline void transfer(engine::Bytes& bytes, Picture::Node& it) { bytes(it.label, it.marked); }
inline void transfer(engine::Bytes& bytes, Picture::Edge& it) {
  bytes(it.from, it.to, it.label, it.cut, it.cut_if);
}
inline void transfer(engine::Bytes& bytes, Picture& it) {
  bytes(it.grids, it.nodes, it.edges, it.caption);
}
namespace explain {
inline void transfer(engine::Bytes& bytes, Suspect& it) {
  bytes(it.reason, it.source, it.site, it.line);
}
inline void transfer(engine::Bytes& bytes, OperatorSummary& it) {
  bytes(it.suspects, it.sites, it.calls, it.elements);
}
}  // namespace explain

}  // namespace sf

namespace sf::runner {

/// Makes a case without checking it.
struct BuildRequest {
  enum class From : uint8_t { index, stored, draft, mutant, fuzz_input };

  From from = From::draft;
  uint64_t seed = 0;
  int64_t index = 0;
  engine::Node tree;
  std::string input;
  int64_t max_elements = engine::max_case_elements;
  bool show = false;
  bool wants_inputs = false;
};

struct RunRequest {
  engine::Node tree;
  /// A sanitizer's stack traces take far longer than the case does.
  bool full_report = false;
  bool logs_operators = false;
};

/// How to find a case's guards. See python/shapefuzz/_guards.py.
enum class Tracing : uint8_t {
  /// Calls nothing, and gives the signature's constraints.
  none,
  /// Costs about one call, and sees the comparisons in Python code.
  watched_sizes,
  /// Costs seconds at first and 0.1 s for each case, and also sees those in torch's operators.
  fake_tensors
};

struct GuardsRequest {
  engine::Node tree;
  Tracing tracing = Tracing::none;
};

/// Checks cases until SharedOutcomes has none left to claim.
struct SearchRequest {
  uint64_t seed = 0;
  /// Cases for which one of these holds are discarded unchecked.
  std::vector<std::string> avoid;
  bool stops_at_failure = false;
};

/// Counts the features of the first `cases` of a search. It checks none, so no crash loses a count.
struct CountRequest {
  uint64_t seed = 0;
  int64_t cases = 0;
};

/// Fuzzes until no run is left to claim, or until a failure that is not in `handled`.
struct FuzzRequest {
  uint64_t seed = 0;
  std::string folder;
  std::vector<KnownFault> known;
  std::vector<uint64_t> handled;
  std::vector<std::string> avoid;
  /// Makes no new case, and deletes the stored inputs that add no coverage.
  bool minimise = false;
};

struct Request {
  std::string property;
  std::variant<BuildRequest, RunRequest, SearchRequest, CountRequest, FuzzRequest, GuardsRequest>
      work;
};

/// In how many cases each feature appeared.
using FeatureCounts = std::vector<std::pair<std::string, int64_t>>;

struct Reply {
  enum class Error : uint8_t { none, bad_case, generator, cannot_run };

  Error error = Error::none;
  std::string error_message;
  std::optional<engine::Case> built;
  Shown shown;
  Inputs inputs;
  Verdict verdict;
  FeatureCounts features;
  /// For each known fault that a fuzzer met and did not stop for, the first such input.
  std::vector<std::pair<Verdict, std::string>> known_failures;
  /// The notes of the last case that a fuzzer discarded.
  std::string discarded;
  /// Nothing if the property has no signature.
  std::optional<std::vector<std::string>> guards;
  /// `History::most_paths`; 0 if the case is no history.
  int64_t most_paths = 0;
  /// The worker is of no more use, whatever the verdict.
  bool is_last = false;
};

/// Describes the exception being handled.
Reply reply_to_exception();

/// A whole message over a stream socket. False if the other end has gone.
bool send_message(int socket, std::string_view message);
/// Waits for one. Gives nothing if the other end has gone.
std::optional<std::string> receive_message(int socket);

using engine::Bytes;

inline void transfer(Bytes& bytes, Failure& it) {
  bytes(it.kind, it.cause, it.message, it.output, it.trace, it.site, it.call_site, it.source_line,
        it.other_labels, it.unreached_calls);
}
inline void transfer(Bytes& bytes, Verdict& it) {
  bytes(it.outcome, it.failure, it.spoils_worker, it.operators, it.unchecked);
}
inline void transfer(Bytes& bytes, Row& it) { bytes(it.name, it.type, it.text); }
inline void transfer(Bytes& bytes, Shown& it) { bytes(it.rows, it.picture, it.digest); }
inline void transfer(Bytes& bytes, KnownFault& it) { bytes(it.fingerprint, it.place, it.when); }
inline void transfer(Bytes& bytes, BuildRequest& it) {
  bytes(it.from, it.seed, it.index, it.tree, it.input, it.max_elements, it.show, it.wants_inputs);
}
inline void transfer(Bytes& bytes, RunRequest& it) {
  bytes(it.tree, it.full_report, it.logs_operators);
}
inline void transfer(Bytes& bytes, GuardsRequest& it) { bytes(it.tree, it.tracing); }
inline void transfer(Bytes& bytes, SearchRequest& it) {
  bytes(it.seed, it.avoid, it.stops_at_failure);
}
inline void transfer(Bytes& bytes, CountRequest& it) { bytes(it.seed, it.cases); }
inline void transfer(Bytes& bytes, FuzzRequest& it) {
  bytes(it.seed, it.folder, it.known, it.handled, it.avoid, it.minimise);
}
inline void transfer(Bytes& bytes, Request& it) { bytes(it.property, it.work); }
inline void transfer(Bytes& bytes, Reply& it) {
  bytes(it.error, it.error_message, it.built, it.shown, it.inputs, it.verdict, it.features,
        it.known_failures, it.discarded, it.guards, it.most_paths, it.is_last);
}

}  // namespace sf::runner
