// The page that holds the comparison table and the charts.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "graphs/xml_text.hpp"
#include "resource/text/file.hpp"
#include "utils/sim/results/charts.hpp"
#include "utils/sim/results/figures.hpp"
#include "utils/sim/results/listings.hpp"
#include "utils/sim/results/report_style.hpp"
#include "utils/sim/results/results.hpp"

namespace canopy::sim {
namespace {

double mean_wait(const Outcome* run) {
  const Figure* const wait = total_of(*run, "avg_wait");
  return wait && std::isfinite(wait->value) ? wait->value : std::numeric_limits<double>::max();
}

// The first run, which the others are compared with, and those with the shortest waits.
std::vector<const Outcome*> runs_to_draw(std::span<const Outcome> runs) {
  std::vector<const Outcome*> drawn;
  for (const Outcome& run : runs) drawn.push_back(&run);
  std::ranges::stable_sort(std::span(drawn).subspan(1), {}, mean_wait);
  drawn.resize(std::min(drawn.size(), run_colours));
  std::ranges::sort(drawn);
  return drawn;
}

// The text of the best cell, for a total of which less is better and that is not the same for all.
std::string best_of(const Comparison& row) {
  const Comparison::Cell* best = nullptr;
  for (const Comparison::Cell& cell : row.cells)
    if (cell.figure && (!best || cell.figure->value < best->figure->value)) best = &cell;
  const Figure::Unit unit = best->figure->unit;
  const bool less_is_better = unit != Figure::Unit::count && unit != Figure::Unit::fraction &&
                              row.key != "recorded_avg_wait" && row.key != "wait_rank_correlation";
  const std::size_t equals = std::ranges::count(row.cells, best->text, &Comparison::Cell::text);
  return less_is_better && equals < row.cells.size() ? best->text : "";
}

std::string section(std::string_view attributes, std::string_view title, std::string_view note,
                    std::string_view body) {
  return fmt::format("<section {}><h2>{}<small>{}</small></h2>\n{}</section>\n", attributes,
                     xml_text(title), xml_text(note), body);
}

class Report {
 public:
  explicit Report(std::span<const Outcome> runs)
      : runs_(runs), drawn_(runs_to_draw(runs)), sizes_(*runs.front().log), rows_(compare(runs)) {}

  std::string html() const {
    const std::string title = xml_text("Replay of " + without_folders(runs_.front().log->file));
    return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{0}</title>
<style>{1}</style>
<main>
<header><h1>{0}</h1>{2}<p class="choices">{3}</p></header>
<section class="wide" id="totals">{4}</section>
{5}{6}<footer>{7}</footer>
</main>
</html>
)",
                       title, report_style, fidelity() + finding(), common_choices(),
                       runs_.size() == 1 ? tiles() : comparison_table(), listings() + charts(),
                       gantts(), footnotes());
  }

 private:
  std::string fidelity() const {
    const std::string text = fidelity_of(runs_);
    return text.empty() ? "" : R"(<p class="finding">)" + xml_text(text) + "</p>";
  }

  std::string listings() const {
    constexpr std::string_view openings[] = {"<td>", R"(<td class="better">)",
                                             R"(<td class="worse">)"};
    std::string html;
    for (const Listing& listing : listings_of(runs_)) {
      std::string table =
          listing.ends_in_words ? R"(<table class="words"><thead>)" : "<table><thead>";
      for (std::size_t i = 0; i < listing.rows.size(); ++i) {
        table += i == listing.headings ? "<tbody>\n<tr>" : "\n<tr>";
        for (const auto& [text, mood, change] : listing.rows[i]) {
          table.append(i < listing.headings ? "<th>" : openings[std::size_t(mood)]) +=
              xml_text(text);
          if (!change.empty()) table += " <small>" + change + "</small>";
        }
      }
      html += section(R"(class="wide listing")", listing.title, listing.note, table + "</table>");
    }
    return html;
  }

  std::string finding() const {
    const Outcome* const best = std::ranges::min(drawn_, {}, mean_wait);
    const Outcome* const first = drawn_.front();
    // Waits cannot be compared between runs that finish different jobs.
    const bool comparable = std::ranges::all_of(runs_, [&](const Outcome& run) {
      return std::ranges::equal(run.jobs, first->jobs, {}, &JobResult::ran, &JobResult::ran);
    });
    if (best == first || !comparable) return "";
    return fmt::format(
        R"(<p class="finding">The mean wait is shortest with <b>{}</b>: {}, against {} with {}.</p>)",
        xml_text(run_name(*best, runs_)), seconds_text(mean_wait(best)),
        seconds_text(mean_wait(first)), xml_text(run_name(*first, runs_)));
  }

  std::string common_choices() const {
    std::string text;
    for (const auto& choice : runs_.front().options)
      if (choice.first != "jobs" && std::ranges::all_of(runs_, [&](const Outcome& run) {
            return std::ranges::count(run.options, choice);
          }))
        text += fmt::format("{}{}={}", text.empty() ? "" : " · ", choice.first,
                            without_folders(choice.second));
    return xml_text(text);
  }

  std::string tiles() const {
    std::string html = R"(<dl class="tiles">)";
    for (const Comparison& row : rows_)
      html += fmt::format("<div><dt>{}<dd>{}</div>", xml_text(row.label), row.cells[0].text);
    return html + "</dl>";
  }

  // The name of a run after a patch of its colour, which is grey if it is not drawn.
  std::string badge(const Outcome& run) const {
    const std::size_t place = std::ranges::find(drawn_, &run) - drawn_.begin();
    return fmt::format(R"(<i class="run{}"></i>{})", place, xml_text(run_name(run, runs_)));
  }

  std::string comparison_table() const {
    std::string html = "<table><thead><tr><th>run";
    std::vector<std::string> best;
    for (const Comparison& row : rows_) {
      html += "<th>" + xml_text(row.label);
      best.push_back(best_of(row));
    }
    html += "<tbody>";
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      html += "\n<tr><th>" + badge(runs_[run]);
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        const auto& [figure, text, change] = rows_[i].cells[run];
        html += (text == best[i] ? R"(<td class="best">)" : "<td>") + text;
        if (!change.empty()) html += "<small>" + change + "</small>";
      }
    }
    return html + "</table>";
  }

  std::vector<std::string> types() const {
    constexpr std::size_t most = 5;
    std::vector<std::string> types;
    for (const Outcome* run : drawn_)
      for (const auto& [type, fraction] : run->series.use)
        if (types.size() < most && std::ranges::count(types, type) == 0 &&
            std::ranges::any_of(fraction, [](double used) { return used > 0; }))
          types.push_back(type);
    return types;
  }

  std::string charts() const {
    std::string html;
    const std::vector<std::string> used = types();
    for (const std::string& type : used)
      html += section(R"(class="use")", "Utilisation: " + type, "by time since the first arrival",
                      utilisation_chart(drawn_, type));
    html += section(R"(id="queue")", "Queue length", "jobs waiting", queue_chart(drawn_));
    html += section(R"(id="waits")", fmt::format("Waits by job size in {}", sizes_.unit()),
                    "median, middle half, and 5th to 95th percentile", waits_chart(drawn_, sizes_));
    // Charts lie in pairs, so one that is left over takes the whole width.
    return html + section(used.size() % 2 == 0 ? R"(id="causes" class="wide")" : R"(id="causes")",
                          "What jobs waited for", "mean for a job, and share of the run's waiting",
                          causes_chart(drawn_));
  }

  // Radio buttons switch between the runs, so that the page needs no script.
  std::string gantts() const {
    const Outcome& best = *std::ranges::min(drawn_, {}, mean_wait);
    std::string html;
    for (std::size_t i = 0; i < drawn_.size(); ++i) {
      const Outcome& run = *drawn_[i];
      const std::string chart =
          gantt_chart(run, run.arrivals == best.arrivals ? best : run, sizes_);
      html += drawn_.size() == 1
                  ? chart
                  : fmt::format(R"(<input type="radio" name="run" id="run{0}"{1}>)"
                                R"(<label for="run{0}">{2}</label><div>{3}</div>)",
                                i, &run == &best ? " checked" : "", badge(run), chart);
    }
    return section(R"(id="gantt" class="wide")", "Schedule",
                   "each box is a job, coloured by its wait", html);
  }

  std::string footnotes() const {
    std::vector<std::string> notes = remarks(runs_);
    if (drawn_.size() < runs_.size())
      notes.push_back(fmt::format(
          "The charts show the first run and the {} others with the shortest mean waits",
          drawn_.size() - 1));
    if (!runs_.front().log->dependencies.empty())
      notes.emplace_back(
          "A wait counts from submission, but a job joins the queue only when those before it have "
          "ended");
    const auto has_energy = [](const Outcome& run) {
      return std::ranges::count(run.totals, Figure::Unit::joules, &Figure::unit) > 0;
    };
    if (std::ranges::any_of(runs_, has_energy))
      notes.emplace_back("Energy comes from a model of the nodes' power, not from a measurement");
    notes.emplace_back("Made by resource-sim, the simulator of Canopy");
    std::string html;
    for (const std::string& note : notes) html += "<p>" + xml_text(note) + ".</p>";
    return html;
  }

  std::span<const Outcome> runs_;
  std::vector<const Outcome*> drawn_;
  JobSizes sizes_;
  std::vector<Comparison> rows_;
};

}  // namespace

std::string report_html(std::span<const Outcome> runs) { return Report(runs).html(); }

void write_report(const std::string& path, std::span<const Outcome> runs) {
  write_file(path, report_html(runs));
}

}  // namespace canopy::sim
