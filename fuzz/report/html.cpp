#include "fuzz/report/html.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>

#include "fuzz/report/svg.h"
#include "fuzz/report/svg_plot.h"

namespace sf::report {

/// page.html, which the build embeds.
extern const char* const page_template;

namespace {

using Values = nlohmann::ordered_json;

/// Reads these tags of Handlebars and Mustache. `{{name}}` is text, which is escaped, and
/// `{{&name}}` is markup. `{{#each name}}` repeats what stands before `{{/each name}}` for each
/// element, which is `{{.}}` there. `{{#if name}}` keeps it unless the value is empty.
std::string filled_in(std::string_view form, const Values& values) {
  const auto take_until = [&](const std::string& end) {
    const std::string_view taken = form.substr(0, form.find(end));
    form.remove_prefix(std::min(form.size(), taken.size() + end.size()));
    return taken;
  };
  std::string page(take_until("{{"));
  for (; !form.empty(); page += take_until("{{")) {
    const std::string tag(take_until("}}"));
    if (tag.starts_with('!')) continue;
    const Values& value = tag == "." ? values : values.at(tag.substr(tag.find_last_of("& ") + 1));
    const std::string_view body =
        tag.starts_with('#') ? take_until("{{/" + tag.substr(1) + "}}") : "";
    if (tag.starts_with("#each")) {
      for (const Values& element : value) page += filled_in(body, element);
    } else if (tag.starts_with("#if")) {
      const bool is_empty = value.is_string() ? value.get<std::string>().empty() : value.empty();
      if (!is_empty) page += filled_in(body, values);
    } else {
      const std::string text = value.is_string() ? value.get<std::string>() : value.dump();
      page += tag.starts_with('&') ? text : html::escaped(text);
    }
  }
  return page;
}

struct Heading {
  Section section;
  std::string_view id;
  std::string_view title;
  /// The style sheet's name for its colour.
  std::string_view tone;
};

constexpr std::array<Heading, 5> headings = {{
    {Section::new_finding, "new", "New findings", "bad"},
    {Section::regression, "regressions", "Regressions", "bad"},
    {Section::unfinished, "unfinished", "Unfinished", "warn"},
    {Section::fixed, "fixed", "Fixed", "good"},
    {Section::known, "known", "Known faults", "calm"},
}};

/// "1,234,567"
std::string grouped(int64_t count) {
  std::string digits = std::to_string(count);
  const int64_t first = count < 0 ? 1 : 0;
  for (int64_t at = std::ssize(digits) - 3; at > first; at -= 3) digits.insert(at, ",");
  return digits;
}

Values values_of(const html::Drawing& drawing, Values values) {
  values["svg"] = drawing.svg;
  values["left_out"] = drawing.left_out;
  return values;
}

Values values_of(const Picture& picture) {
  constexpr size_t max_grids = 8;
  Values grids;
  for (const Picture::Grid& grid : html::at_most(picture.grids, max_grids)) {
    grids.push_back(values_of(html::draw_grid(grid), {{"title", grid.title}}));
  }
  return values_of(html::draw_graph(picture),
                   {{"grids", grids},
                    {"more_grids", html::more(picture.grids.size() - grids.size(), "grids")},
                    {"caption", picture.caption}});
}

Values values_of(const Entry& entry) {
  Values pictures;
  if (!entry.picture.grids.empty() || !entry.picture.nodes.empty())
    pictures.push_back(values_of(entry.picture));
  Values rows;
  for (const Entry::Row& row : entry.rows) {
    rows.push_back({{"name", row.name}, {"type", row.type}, {"text", row.text}});
  }
  const bool is_folded = entry.section == Section::known;
  return {{"box", is_folded ? "details" : "article"},
          {"heading", is_folded ? "summary" : "header"},
          {"subject", entry.subject},
          {"device", entry.device},
          {"symptom", entry.symptom},
          {"since", entry.since.empty() ? "" : "since " + entry.since},
          {"pictures", pictures},
          {"rows", rows},
          {"command", entry.command}};
}

Values values_of(const std::vector<Plot>& plots) {
  Values all;
  for (const Plot& plot : plots) {
    Values legend;
    for (const Plot::Series& series : plot.series) {
      legend.push_back({{"colour", html::colour_of(std::ssize(legend))},
                        {"name", series.name},
                        {"last", html::last_value(series)}});
    }
    all.push_back(values_of(html::draw_plot(plot),
                            {{"title", plot.title}, {"unit", plot.y_unit}, {"series", legend}}));
  }
  return all;
}

}  // namespace

std::string html_page(const Digest& digest) {
  Values sections;
  for (const Heading& heading : headings) {
    Values entries;
    for (const Entry& entry : digest.entries) {
      if (entry.section == heading.section) entries.push_back(values_of(entry));
    }
    if (entries.empty()) continue;
    sections.push_back({{"id", heading.id},
                        {"title", heading.title},
                        {"tone", heading.tone},
                        {"count", entries.size()},
                        {"entries", entries}});
  }
  const bool is_quiet = sections.empty() || sections[0]["id"] == "known";
  const Values charts = {
      {{"id", "coverage"}, {"title", "Coverage"}, {"plots", values_of(digest.coverage)}},
      {{"id", "benchmarks"}, {"title", "Benchmarks"}, {"plots", values_of(digest.benchmarks)}}};
  Values searched;
  int64_t cases = 0;
  for (const Searched& search : digest.searched) {
    cases += search.cases;
    searched.push_back({{"id", search.id},
                        {"device", search.device},
                        {"status", search.status},
                        {"very_large", search.very_large},
                        {"cases", grouped(search.cases)},
                        {"seconds", fmt::format("{:.1f}", search.seconds)},
                        {"coverage", search.coverage == 0 ? "–" : grouped(search.coverage)}});
  }
  return filled_in(page_template, {{"title", digest.title},
                                   {"verdict", digest.verdict},
                                   {"tone", is_quiet ? "good" : sections[0]["tone"]},
                                   {"facts", digest.facts},
                                   {"notes", digest.notes},
                                   {"sections", sections},
                                   {"charts", charts},
                                   {"searched", searched},
                                   {"searches", searched.size()},
                                   {"cases", grouped(cases)}});
}

}  // namespace sf::report
