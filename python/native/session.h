// A function and its compiled form over a history of calls. shapefuzz/_compiled/session.py has the
// other half, and compiled.cpp draws the histories.
#pragma once

#include "fuzz/checks/comparison.h"
#include "python/native/parts.h"

namespace sf::python {

struct Wrong {
  std::string message;
  bool has_raised = false;
};

/// It starts with nothing compiled.
class Session {
 public:
  /// `start` gives Python's session.
  Session(const py::object& start, const signature::Signature& signature);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  /// Makes the next call on both sides, and says how the compiled one is wrong, if it is.
  std::optional<Wrong> wrong_in(const signature::Input& input, const checks::Rules& rules,
                                checks::Evidence& evidence);
  /// Makes the next call, and says whether it compiled anything. Nothing if a side raised.
  std::optional<bool> compiles_for(const signature::Input& input);

  /// Makes the call on the compiled side, and gives its guards to the request for them.
  void trace(const signature::Input& input);

  /// Empty if the comparisons were of compiled code.
  std::string why_unchecked() const;

 private:
  void begin_call(const signature::Input& input);
  std::optional<std::string> wrong_output(const checks::Subject& subject,
                                          const detail::Returned& got, const detail::Returned& want,
                                          checks::Evidence& evidence) const;
  bool is_repeatable(const checks::Subject& subject, const detail::Returned& want) const;

  py::object session_;
  const signature::Signature& signature_;
  detail::Function eager_;
  detail::Function compiled_;
};

}  // namespace sf::python
