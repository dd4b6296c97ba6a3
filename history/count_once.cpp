#include "history/count_once.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace detach::history {
namespace {

using ByModel = std::map<std::string, Usage>;

/// The running totals that a conversation noted at one moment.
struct Reading {
  UsedBy* conversation = nullptr;
  Time counted_from;
  /// The time of the last request that it can include, and that request's key.
  Time through;
  std::string last_key;
  ByModel totals;
};

void add_counts(Usage& sum, const Usage& more, std::int64_t sign = 1) {
  for (const auto count : usage_counts)
    sum.*count += sign * (more.*count);
  if (more.cost)
    sum.cost = sum.cost.value_or(0) + (static_cast<double>(sign) * *more.cost);
}

/// A total has the time of the conversation's own last record, and a sub-agent may have gone on.
void find_end(Reading& reading) {
  for (const auto& request : reading.conversation->records) {
    if (request.at > reading.through && !request.is_sub_agents)
      break;
    reading.through = std::max(reading.through, request.at);
    reading.last_key = request.is_sub_agents ? reading.last_key : request.key;
  }
}

/// Takes the running totals out of its records.
std::vector<Reading> take_readings(UsedBy& conversation) {
  std::map<std::pair<Time, Time>, ByModel> by_moment;
  for (const auto& record : conversation.records)
    if (record.is_running_total)
      take_largest(by_moment[{record.at, record.counted_from}][record.model], record);
  std::erase_if(conversation.records, std::mem_fn(&Usage::is_running_total));
  std::vector<Reading> readings;
  for (auto& [moment, totals] : by_moment) {
    readings.push_back({&conversation, moment.second, moment.first, {}, std::move(totals)});
    find_end(readings.back());
  }
  return readings;
}

/// The reading that `reading` counts on from: its conversation's last, or for a fork the last one
/// that the original had taken by then.
const Reading* baseline_of(const Reading& reading, std::span<const Reading> earlier) {
  const Reading* inherited = nullptr;
  for (const auto& other : earlier | std::views::reverse) {
    if (other.conversation == reading.conversation)
      return &other;
    if (inherited == nullptr && reading.counted_from != Time{} &&
        std::ranges::count(reading.conversation->records, other.last_key, &Usage::key) > 0)
      inherited = &other;
  }
  return inherited;
}

double weight_of(const Usage& usage) {
  return static_cast<double>(usage.input + usage.output + usage.cache_read + usage.cache_write);
}

/// What `reading` has grown by and no request accounts for. Its cost goes to `requests` too.
std::vector<Usage> settle(const Reading& reading, const Reading* baseline,
                          const std::vector<Usage*>& requests) {
  auto unexplained = reading.totals;
  if (baseline != nullptr)
    for (const auto& [model, total] : baseline->totals)
      add_counts(unexplained[model], total, -1);
  for (const auto* request : requests)
    add_counts(unexplained[request->model], *request, -1);
  // A total may spell a model otherwise than its requests do, so only the sum is sure.
  Usage left;
  for (const auto& [model, rest] : unexplained)
    add_counts(left, rest);

  std::vector<Usage> extras;
  for (const auto& [model, total] : reading.totals) {
    const auto& rest = unexplained[model];
    auto& extra = extras.emplace_back(Usage{.model = model, .at = reading.through});
    for (const auto count : usage_counts) {
      extra.*count = std::max<std::int64_t>(0, std::min(rest.*count, left.*count));
      left.*count -= extra.*count;
    }
    if (!total.cost)
      continue;
    std::vector<Usage*> payers{&extra};
    std::ranges::copy_if(requests, std::back_inserter(payers), [&](const Usage* request) {
      return !request->cost &&
             (request->model == model || !reading.totals.contains(request->model));
    });
    double weight = 0;
    for (const auto* payer : payers)
      weight += weight_of(*payer);
    const double cost = std::max(0.0, rest.cost.value_or(0));
    for (auto* payer : payers)
      payer->cost = weight > 0 ? cost * weight_of(*payer) / weight : cost;
  }
  std::erase_if(extras,
                [](const Usage& extra) { return weight_of(extra) == 0 && extra.cost <= 0; });
  return extras;
}

class Ledger {
public:
  /// The first to bring a request keeps it.
  void add(UsedBy& conversation, std::vector<Reading> readings) {
    const auto& provider = conversation.conversation.provider;
    auto& known = requests_[provider];
    for (auto& request : conversation.records)
      if (const auto [first, is_new] = known.try_emplace(request.key, &request); !is_new)
        take_largest(*first->second, request);
    for (auto& reading : readings)
      series_[{provider, reading.counted_from}].push_back(std::move(reading));
  }

  void settle_readings() {
    for (auto& [name, readings] : series_) {
      std::ranges::stable_sort(readings, {}, &Reading::through);
      for (std::size_t index = 0; const auto& reading : readings) {
        const auto* baseline = baseline_of(reading, std::span{readings}.first(index++));
        std::ranges::move(settle(reading, baseline, requests_between(baseline, reading)),
                          std::back_inserter(extras_[reading.conversation]));
      }
    }
  }

  /// Its own requests, and what its totals have added.
  std::vector<Usage> records_of(const UsedBy& conversation) {
    auto records = std::move(extras_[&conversation]);
    std::ranges::copy_if(conversation.records, std::back_inserter(records),
                         [&](const Usage& one) { return original(conversation, one) == &one; });
    return records;
  }

private:
  Usage* original(const UsedBy& conversation, const Usage& request) {
    return requests_[conversation.conversation.provider].at(request.key);
  }

  std::vector<Usage*> requests_between(const Reading* baseline, const Reading& reading) {
    const auto& all = reading.conversation->records;
    const auto from = baseline != nullptr ? baseline->through + 1ms : reading.counted_from;
    std::vector<Usage*> requests;
    for (auto next = std::ranges::lower_bound(all, from, {}, &Usage::at);
         next != all.end() && next->at <= reading.through; ++next)
      requests.push_back(original(*reading.conversation, *next));
    return requests;
  }

  std::map<ProviderName, std::unordered_map<std::string_view, Usage*>> requests_;
  std::map<std::pair<ProviderName, Time>, std::vector<Reading>> series_;
  std::map<const UsedBy*, std::vector<Usage>> extras_;
};

} // namespace

void count_once(std::vector<UsedBy>& conversations) {
  // A fork begins as early as what it has copied, but the original notes its totals first.
  const auto first_total = [](const UsedBy& one) {
    const auto total = std::ranges::find(one.records, true, &Usage::is_running_total);
    return total != one.records.end() ? total->at : Time::max();
  };
  std::ranges::stable_sort(conversations, [&](const UsedBy& one, const UsedBy& other) {
    const auto order = one.conversation.started_at <=> other.conversation.started_at;
    return order != 0 ? order < 0 : first_total(one) < first_total(other);
  });
  Ledger ledger;
  for (auto& conversation : conversations)
    ledger.add(conversation, take_readings(conversation));
  ledger.settle_readings();
  std::vector<std::vector<Usage>> counted;
  counted.reserve(conversations.size());
  for (const auto& conversation : conversations)
    counted.push_back(ledger.records_of(conversation));
  for (std::size_t index = 0; index < counted.size(); ++index)
    conversations[index].records = std::move(counted[index]);
}

} // namespace detach::history
