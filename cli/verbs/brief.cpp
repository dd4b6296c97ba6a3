// brief: gathers what one supervisor knows, or all of them.
#include "cli/brief/brief.hpp"

#include "cli/remote/exchange.hpp"
#include "cli/usage/usage.hpp"
#include "cli/verbs/verbs.hpp"

#include <algorithm>

namespace detach::cli::verbs {
namespace {

constexpr Duration usual_brief_span = 24h;
constexpr Duration brief_answer_time = 5s;
constexpr std::size_t most_brief_entries = 100'000;

using BriefEntries = std::vector<BriefEntry>;

Result<> take_brief_item(BriefEntries& entries, bool keeps_json, json::View item) {
  const auto record = item["record"];
  if (record.is_null()) {
    if (entries.empty())
      return {};
    auto& entry = entries.back();
    entry.work = TRY(json::decode<protocol::BriefItem>(item));
    entry.turns_json.clear();
    if (keeps_json)
      for (const auto turn : item["turns"].items())
        entry.turns_json.push_back({turn["id"].dump(), turn["prompt"].dump(), turn["text"].dump()});
    return {};
  }
  if (entries.size() == most_brief_entries)
    return fail(Code::invalid, "it lists more than {} sessions", most_brief_entries);
  auto& entry = entries.emplace_back(TRY(json::decode<protocol::Listing>(item)));
  if (keeps_json)
    entry.record_json = record.dump();
  return {};
}

Result<BriefEntries> gather_here(Context& context, const protocol::Brief& request) {
  BriefEntries entries;
  entries.reserve(1000); // Pages that stay untouched cost nothing, and growing does.
  const auto take =
      std::bind_front(take_brief_item, std::ref(entries), context.arguments.has("json"));
  TRY(context.client.call(request, {.repeatable = true, .on_item = take}));
  // The commands that the page suggests must reach that machine too.
  for (auto& entry : entries)
    entry.host = context.link ? context.link->host() : "";
  return entries;
}

/// One page is ordered as a whole, so it waits for the slowest host.
Result<BriefEntries> gather_everywhere(Context& context, const protocol::Brief& request,
                                       std::vector<HostFailure>& failures) {
  struct Asked {
    std::string host;
    tui::Pending call;
    BriefEntries entries;
    std::optional<Result<>> outcome;
  };
  remote::Exchange exchange{context, true};
  TRY(exchange.trouble);
  std::list<Asked> all;
  for (const auto& host : exchange.hosts()) {
    auto& asked = all.emplace_back(host);
    asked.call = exchange.calls.place(
        {host}, request,
        [&asked](const Result<json::View>& reply) { asked.outcome = tui::outcome_of(reply); },
        std::bind_front(take_brief_item, std::ref(asked.entries), context.arguments.has("json")));
  }
  const auto deadline = after(brief_answer_time);
  while (!is_due(deadline) &&
         std::ranges::any_of(all, [](const Asked& one) { return !one.outcome; }))
    exchange.turn(deadline);

  BriefEntries gathered;
  for (auto& [host, call, entries, outcome] : all) {
    const auto label = exchange.label(host);
    if (!outcome || !*outcome) {
      failures.push_back({label, outcome ? outcome->error().message
                                         : "no answer in " + format_duration(brief_answer_time)});
      continue;
    }
    for (auto& entry : entries) {
      entry.host = host.empty() && !context.link ? "" : label;
      entry.session.record.host = label;
      if (context.arguments.has("json"))
        entry.record_json = json::dump(entry.session.record);
      gathered.push_back(std::move(entry));
    }
  }
  return gathered;
}

} // namespace

Result<> brief(Context& context) {
  const auto& arguments = context.arguments;
  const auto given = arguments.value("since");
  Brief page{given ? TRY(parse_since(*given, now())) : now() - usual_brief_span};
  const protocol::Brief request{context.provider, page.since, !given};
  TokenCount tokens{context, page.since};
  auto sessions =
      TRY(arguments.has("all-hosts") ? gather_everywhere(context, request, page.failures)
                                     : gather_here(context, request));
  page.entries = arrange(sessions, page.since);
  if (arguments.has("json")) {
    TRY(print(brief_json(page)));
    return print_line(brief_json_end(tokens.wait(brief_answer_time)));
  }
  auto style = style_of(context);
  // `ssh HOST detach brief` has no terminal to ask.
  if (!style.columns)
    style.columns = parse_number<int>(context.environment.get("COLUMNS").value_or(""));
  // Counting reads files, so the page does not wait for it.
  TRY(print(brief_page(page, style)));
  return print(brief_tokens(tokens.wait(brief_answer_time), style));
}

} // namespace detach::cli::verbs
