#include "cli/views.hpp"

#include "core/base/json_fields.hpp"
#include "core/session/wording.hpp"
#include "core/session/work.hpp"
#include "providers/catalog.hpp"

#include <algorithm>
#include <map>

namespace detach::cli {
namespace {

using protocol::Listing;

constexpr std::string_view red = "31";
constexpr std::string_view faint = "2";
constexpr int widest_name = 40;
constexpr int widest_project = 40;

struct Cell {
  std::string text;
  /// SGR parameters.
  std::string style = {};
};

Cell state_cell(const Record& record) {
  return {state_and_queue(record), std::string{state_style(record)}};
}

Cell changes_cell(const Record& record) {
  const auto words = record.changes ? changes_words(*record.changes) : "";
  return record.overlaps.empty() ? Cell{words} : Cell{words + ", " + overlap_words(record), "33"};
}

/// "#RRGGBB" as SGR parameters.
std::string color_style(std::string_view color) {
  const auto rgb = parse_color(color);
  return rgb ? fmt::format("1;38;2;{};{};{}", *rgb >> 16, *rgb >> 8 & 0xFF, *rgb & 0xFF) : "";
}

std::string project_of(const Record& record, const ViewStyle& style) {
  return home_relative(record.project_dir.value_or(""), style.home);
}

std::string age(const Listing& session, const ViewStyle& style) {
  const auto elapsed = style.now - session.state_since;
  return session.state_since == Time{} || elapsed < 1s ? "0s" : format_duration(elapsed);
}

std::string render_row(const std::vector<Cell>& row, const std::vector<int>& widths,
                       const ViewStyle& style) {
  std::string line;
  int room = style.columns.value_or(std::numeric_limits<int>::max());
  for (std::size_t column = 0; column < row.size() && room > 1; ++column) {
    const auto text = cut_to_width(row[column].text, room);
    const bool is_styled = style.color && !row[column].style.empty() && !text.empty();
    line += is_styled ? fmt::format("\x1b[{}m{}\x1b[m", row[column].style, text) : text;
    line.append(widths[column] + 2 - display_width(text), ' ');
    room -= widths[column] + 2;
  }
  return line.erase(line.find_last_not_of(' ') + 1) + '\n';
}

std::string render(std::vector<std::vector<Cell>> rows, const ViewStyle& style) {
  std::vector<int> widths(rows.front().size());
  for (auto& row : rows)
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column].text = printable(row[column].text);
      widths[column] = std::max(widths[column], display_width(row[column].text));
    }
  std::string table;
  for (const auto& row : rows)
    table += render_row(row, widths, style);
  return table;
}

std::string number_or_nothing(std::optional<int> number) {
  return number ? std::to_string(*number) : "";
}

std::string ways_to_start() {
  Words commands;
  for (const auto& agent : known_agents())
    commands.push_back(fmt::format("'detach {}'", agent.name));
  return fmt::format("No sessions. Start one with {} or 'detach'.\n", join(commands, ", "));
}

/// It ended more than a day ago, and nothing waits for its user.
bool is_past(const Listing& session, Time now) {
  const auto& record = session.record;
  const auto ended_at = parse_time(record.finished_at.value_or("")).value_or(session.state_since);
  return need_of(record) == Need::finished && !record.attention && !session.restorable &&
         record.queued == 0 && now - ended_at > 24h;
}

/// Only a terminal is told, since a script would take the line for a row.
std::string count_of_hidden(std::size_t hidden, std::string_view more, const ViewStyle& style) {
  if (hidden == 0 || !style.is_terminal)
    return "";
  return fmt::format("{} {}ended session{}; 'detach list --all' shows {}.\n", hidden, more,
                     hidden == 1 ? "" : "s", hidden == 1 ? "it" : "them");
}

std::string none_shown(std::size_t hidden, const ViewStyle& style) {
  if (hidden == 0)
    return "No session matches.\n";
  return "No live sessions. " + (style.is_terminal ? count_of_hidden(hidden, "", style)
                                                   : "'detach list --all' shows the ended ones.\n");
}

std::ptrdiff_t count(const std::vector<Listing>& sessions, Need need) {
  return std::ranges::count(sessions, need, [](const Listing& one) { return need_of(one.record); });
}

std::ptrdiff_t count_waiting(const std::vector<Listing>& sessions) {
  return count(sessions, Need::blocked) + count(sessions, Need::stalled) +
         count(sessions, Need::answer_ready);
}

} // namespace

std::string state_and_queue(const Record& record) {
  return state_words(record) + (record.queued > 0 ? ", " + queue_words(record) : "");
}

std::string_view state_style(const Record& record) {
  const auto need = need_of(record);
  if (need == Need::blocked)
    return "1;33";
  if (need == Need::stalled || need == Need::answer_ready)
    return need == Need::stalled || is_at_error(record) ? "1;31" : "1;32";
  if (record.effective_status == Status::failed || need == Need::troubled)
    return red;
  if (need == Need::limited || need == Need::working)
    return need == Need::limited ? "35" : "36";
  return need == Need::finished ? faint : "";
}

std::string session_table(std::vector<Listing> sessions, bool all, const ViewStyle& style,
                          const SessionFilter& filter) {
  if (sessions.empty())
    return ways_to_start();
  const auto is_ended_shell = [&](const Listing& session) {
    return !all && session.record.provider.is_shell() && need_of(session.record) == Need::finished;
  };
  std::map<std::string, int> uses;
  std::map<std::string, int> live_uses;
  for (const auto& session : sessions)
    if (!is_ended_shell(session)) {
      ++uses[session.record.label()];
      live_uses[session.record.label()] += session.record.is_live() ? 1 : 0;
    }
  std::erase_if(sessions, [&](const Listing& session) { return !filter.matches(session); });
  const auto hidden = std::erase_if(sessions, [&](const Listing& session) {
    return is_ended_shell(session) || (!all && style.is_terminal && is_past(session, style.now));
  });
  if (sessions.empty())
    return none_shown(hidden, style);
  std::vector<std::reference_wrapper<const Listing>> ranked(sessions.begin(), sessions.end());
  std::ranges::stable_sort(ranked, {}, [](const Listing& one) { return one.rank(); });

  std::vector<std::vector<Cell>> rows(1);
  for (const auto* heading : {"NAME", "STATE", "FOR", "PROVIDER", "CONTEXT", "PROJECT", "TITLE"})
    rows.front().push_back({heading, std::string{faint}});
  const bool has_changes = std::ranges::any_of(
      sessions, [](const Listing& one) { return one.record.changes.has_value(); });
  if (has_changes)
    rows.front().insert(rows.front().end() - 2, {"CHANGES", std::string{faint}});
  for (const Listing& session : ranked) {
    const auto& record = session.record;
    // What is shown must be something to type, so a label that would mean another gives way.
    const auto& name = (record.is_live() ? live_uses : uses)[record.label()] > 1
                           ? record.session_name
                           : record.label();
    rows.push_back({{style.columns ? cut_to_width(name, widest_name) : name,
                     record.is_live() ? color_style(record.session_color.value_or("")) : ""},
                    state_cell(record),
                    {age(session, style)},
                    {std::string{name_of(record.provider)}},
                    {context_words(record)},
                    {shorten_path(project_of(record, style), widest_project)},
                    {record.title.value_or(""), std::string{faint}}});
    if (has_changes)
      rows.back().insert(rows.back().end() - 2, changes_cell(record));
  }
  return render(std::move(rows), style) + count_of_hidden(hidden, "more ", style);
}

std::string outsider_table(const std::vector<ScanRecord>& agents, const ViewStyle& style) {
  std::vector<std::vector<Cell>> rows(1);
  for (const auto* heading :
       {"PID", "PROVIDER", "STATE", "CONVERSATION", "TERMINAL", "TTY", "FOLDER", "FLAGS"})
    rows.front().push_back({heading, std::string{faint}});
  for (const auto& agent : agents) {
    rows.push_back({{std::to_string(agent.pid)},
                    {std::string{name_of(agent.provider)}},
                    state_cell(record_of(agent)),
                    {agent.agent_session_id.value_or("unresolved")},
                    {agent.terminal.value_or("") + (agent.workspace ? ':' + *agent.workspace : "")},
                    {agent.tty.lexically_relative("/dev")},
                    {home_relative(agent.cwd, style.home)},
                    {shell_words(agent.flags), std::string{faint}}});
  }
  return render(std::move(rows), style);
}

std::string session_details(const Listing& session, const ViewStyle& style) {
  const auto& record = session.record;
  Words actions;
  for (const auto action : record.health_actions)
    actions.emplace_back(name_of(action));
  Cell state{state_words(record), std::string{state_style(record)}};
  state.text +=
      fmt::format(" for {}, by {}", age(session, style), record.state_source.value_or("none"));

  std::vector<std::vector<Cell>> rows;
  const auto add = [&](const char* label, Cell value) {
    if (!value.text.empty())
      rows.push_back({{label, std::string{faint}}, std::move(value)});
  };
  add("Session", {record.session_name, color_style(record.session_color.value_or(""))});
  add("Name", {record.display_name.value_or("")});
  add("Title", {record.title.value_or("")});
  add("State", record.is_live() ? state : Cell{});
  add("Attention", {record.is_live() ? "" : attention_words(record)});
  if (session.detail != record.last_error)
    add(record.question ? "Question" : "Reply", {session.detail.value_or("")});
  add("Queue", {queue_words(record) +
                (record.queued > 0 && record.queue_paused ? ": " + *record.queue_paused : "")});
  add("Health", {fmt::format("{} ({})", name_of(record.effective_status), record.health_reason)});
  if (record.health_reason == "not_saving")
    add("Not saved",
        {"its latest turns, which are in no transcript that detach can read; its agent may be a "
         "later release"});
  add("Last error", {record.last_error.value_or(""), std::string{red}});
  add("Actions", {actions.empty() ? "none" : join(actions, ", ")});
  add("Project", {project_of(record, style)});
  add("Changes", changes_cell(record));
  add("Conversation", {record.agent_session_id.value_or("")});
  add("Model", {record.model.value_or("")});
  if (record.permission_mode)
    add("Permissions",
        {fmt::format("{} ({})", *record.permission_mode,
                     home_relative(record.permission_source.value_or(""), style.home))});
  add("Context", {context_words(record)});
  add("Checkpoint", {record.last_checkpoint_at.value_or("")});
  add("Checkpoint failed", {session.checkpoint_error.value_or(""), std::string{red}});
  add("Started", {record.created_at.value_or("")});
  add("Ended", {record.finished_at.value_or("")});
  add("Exit status", {number_or_nothing(record.exit_status)});
  add("Host", {record.host.value_or("")});
  add("Transport", {record.transport.value_or("")});
  if (record.is_live()) {
    add("Program pid", {number_or_nothing(record.provider_pid)});
    add("Holder pid", {number_or_nothing(record.worker_pid)});
    add("Clients", {std::to_string(record.clients)});
    add("Power", {power_phrase(record.power_protection_state, record.power_reason)});
  }
  return render(std::move(rows), {style.color});
}

std::string bar_line(const std::vector<Listing>& sessions, PowerState power) {
  const auto limited = count(sessions, Need::limited);
  return fmt::format("{} working, {} waiting, {}{}{}", count(sessions, Need::working),
                     count_waiting(sessions),
                     limited > 0 ? fmt::format("{} limited, ", limited) : "",
                     power == PowerState::unavailable ? "power " : "", power_words(power));
}

std::string waybar_json(const std::vector<Listing>& sessions, PowerState power) {
  Words tooltip;
  for (const auto& session : sessions)
    if (const auto& record = session.record; record.is_live())
      tooltip.push_back(escape_markup(record.label() + ": " + state_cell(record).text));
  const auto working = count(sessions, Need::working);
  const auto waiting = count_waiting(sessions);
  const std::string_view busy_or_idle = working > 0 ? "working" : "idle";
  return json::Value::object()
      .set("schema", json::encode(1))
      .set("text", json::encode(bar_line(sessions, power)))
      .set("tooltip", json::encode(join(tooltip, "\n")))
      .set("class", json::encode(waiting > 0 ? "waiting" : busy_or_idle))
      .set("working", json::encode(working))
      .set("waiting", json::encode(waiting))
      .set("limited", json::encode(count(sessions, Need::limited)))
      .set("power", json::encode(power))
      .dump();
}

} // namespace detach::cli
