// Totals of tokens: asking for them, and showing them.
#pragma once

#include "cli/command.hpp"
#include "cli/views.hpp"
#include "core/protocol/usage_request.hpp"

namespace detach::cli {

struct GatheredUsage {
  std::vector<protocol::UsageRow> rows;
  protocol::UsageTotals totals;
};

// gather.cpp
/// A count of the tokens in a period, which goes on while the command does other things.
class TokenCount {
public:
  /// On the command's machine, or with --all-hosts on all.
  TokenCount(Context& context, Time since);
  Result<protocol::UsageTotals> wait(Duration limit);

private:
  Context& context_;
  Client client_;
  Result<protocol::CountUsage> request_;
};

// table.cpp
std::string usage_page(const GatheredUsage& usage, protocol::UsageBy by, const ViewStyle& style);
/// "1,200 in, 84 out, 10,000 cache read, 600 cache write, $0.02".
std::string spent_words(const protocol::Spent& spent);
std::string spent_json(const protocol::Spent& spent);
std::string usage_json(const GatheredUsage& usage, const protocol::CountUsage& request);

namespace verbs {
Result<> usage(Context& context);
}

} // namespace detach::cli
