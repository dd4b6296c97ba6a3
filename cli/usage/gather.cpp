// usage: asks one supervisor, or all of them.
#include "cli/brief/brief.hpp"
#include "cli/history/asking.hpp"
#include "cli/remote/exchange.hpp"
#include "cli/usage/usage.hpp"

#include <algorithm>

namespace detach::cli {
namespace {

constexpr std::size_t most_usage_rows = 1'000'000;
/// A host that is counting says so several times a second.
constexpr Duration longest_counting_silence = 15s;

struct Counting {
  std::optional<Duration> limit;
  Deadline deadline = after(limit);
  history::ProgressLine progress;

  Failure too_slow() const {
    return fail(Code::timed_out, "not counted in {}; 'detach usage' waits for it",
                format_duration(limit.value_or(longest_counting_silence)));
  }

  Result<> take(GatheredUsage& usage, const std::string& host, json::View item) {
    if (limit && !item["progress"].is_null())
      return is_due(deadline) ? too_slow() : Result<>{};
    if (progress.take(item, host))
      return {};
    if (usage.rows.size() == most_usage_rows)
      return fail(Code::invalid, "it has more than {} rows", most_usage_rows);
    usage.rows.push_back(TRY(json::decode<protocol::UsageRow>(item)));
    return {};
  }
};

void add_host_usage(GatheredUsage& all, GatheredUsage one, const std::string& host) {
  for (auto& row : one.rows)
    all.rows.emplace_back(std::move(row)).host = host;
  for (auto& limit : one.totals.limits)
    all.totals.limits.emplace_back(std::move(limit)).host = host;
  for (const auto& note : one.totals.notes)
    all.totals.notes.push_back(fmt::format("{}: {}", host, note));
  all.totals.total += one.totals.total;
}

Result<GatheredUsage> usage_everywhere(Context& context, protocol::CountUsage request,
                                       Counting& counting) {
  struct Asked {
    std::string host;
    tui::Pending call;
    GatheredUsage usage;
    bool has_answered = false;
  };
  remote::Exchange exchange{context, true};
  TRY(exchange.trouble);
  auto deadline = counting.limit ? counting.deadline : after(longest_counting_silence);
  std::list<Asked> all;
  for (const auto& host : exchange.hosts()) {
    auto& asked = all.emplace_back(host);
    const auto finish = [&asked](const Result<json::View>& reply) {
      const auto totals = tui::decoded<protocol::UsageTotals>(reply);
      asked.has_answered = true;
      if (totals)
        asked.usage.totals = *totals;
      else
        asked.usage = {{}, {.notes = {totals.error().message}}};
    };
    asked.call = exchange.calls.place({host}, request, finish, [&](json::View item) {
      deadline = counting.limit ? deadline : after(longest_counting_silence);
      return counting.take(asked.usage, asked.host, item);
    });
    request.environment.reset(); // It is that of the first, and may hold secrets.
  }
  while (!is_due(deadline) && !std::ranges::all_of(all, &Asked::has_answered))
    exchange.turn(deadline);
  GatheredUsage gathered;
  for (auto& asked : all) {
    if (!asked.has_answered)
      asked.usage = {{}, {.notes = {counting.too_slow().error().message}}};
    add_host_usage(gathered, std::move(asked.usage), exchange.label(asked.host));
  }
  return gathered;
}

Result<protocol::CountUsage> for_caller(Context& context, protocol::CountUsage request) {
  request.environment = TRY(history::agents_environment(context));
  if (context.provider)
    request.providers = {*context.provider};
  return request;
}

/// With --all-hosts, one that fails gets a note. With a `limit`, it shows no progress and gives up
/// after that time.
Result<GatheredUsage> gather_usage(Context& context, Client& client,
                                   const protocol::CountUsage& request,
                                   std::optional<Duration> limit = {}) {
  Counting counting{limit};
  if (context.arguments.has("all-hosts"))
    return usage_everywhere(context, request, counting);
  GatheredUsage usage;
  const auto take = [&](json::View item) { return counting.take(usage, "", item); };
  usage.totals = TRY(json::decode<protocol::UsageTotals>(
      TRY(client.call(request, {.patience = limit, .repeatable = true, .on_item = take}))));
  return usage;
}

} // namespace

TokenCount::TokenCount(Context& context, Time since)
    : context_(context), client_(context.client.another()),
      request_(for_caller(context, {.since = since})) {
  // A host that is down must be waited for only once.
  if (request_ && !client_.may_be_far() && !context.arguments.has("all-hosts"))
    client_.send_ahead(*request_);
}

Result<protocol::UsageTotals> TokenCount::wait(Duration limit) {
  if (!request_)
    return Failure{request_.error()};
  return TRY(gather_usage(context_, client_, *request_, limit)).totals;
}

Result<> verbs::usage(Context& context) {
  const auto& arguments = context.arguments;
  const auto grouping = arguments.value("by").value_or("session");
  const auto by = from_name<protocol::UsageBy>(grouping);
  if (!by)
    return fail(Code::invalid, "--by takes session, project, model or day, not '{}'", grouping);
  auto filter = TRY(read_filter(context));
  protocol::CountUsage request{
      .by = by, .providers = std::move(filter.providers), .project = std::move(filter.project)};
  if (const auto since = arguments.value("since"))
    request.since = TRY(parse_since(*since, now()));
  const auto usage = TRY(gather_usage(context, context.client, TRY(for_caller(context, request))));
  std::ranges::for_each(usage.totals.notes, remark);
  return arguments.has("json") ? print_line(usage_json(usage, request))
                               : print(usage_page(usage, *by, style_of(context)));
}

} // namespace detach::cli
