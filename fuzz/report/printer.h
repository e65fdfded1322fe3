// The command line's listener: it prints each result as it comes, and each finding once.
#pragma once

#include <set>

#include "fuzz/report/progress.h"
#include "fuzz/report/text.h"

namespace sf::report {

class Printer : public Progress {
 public:
  Printer(std::FILE* out, TextStyle style);

  void on_saved_finding(const runner::CaseFile& file, const runner::Result& result) override;
  void on_update(const runner::Result& result) override;
  void on_result(const runner::Result& result) override;

 private:
  std::FILE* out_;
  ResultWriter writer_;
  std::set<std::string> printed_;
};

}  // namespace sf::report
