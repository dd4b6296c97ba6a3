// The requests that change a session. Each waits for the one before, and goes to the lifecycle with
// the session's health as it is just then.
#include "actors/launch/transfer.hpp"
#include "actors/session/session.hpp"
#include "core/session/names.hpp"

namespace detach {
namespace {

template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};

/// An operation that is left out does not compile.
lifecycle::Verb verb_of(const msg::Operation& operation) {
  using enum lifecycle::Verb;
  return std::visit(Overloaded{[](const std::shared_ptr<StartPlan>&) { return start; },
                               [](const protocol::Stop&) { return stop; },
                               [](const protocol::Delete&) { return remove; },
                               [](const protocol::Resume&) { return resume; },
                               [](const protocol::Recover&) { return recover; },
                               [](const protocol::Restore&) { return restore; },
                               [](const protocol::Park&) { return park; },
                               [](const protocol::Rename&) { return amend; },
                               [](const protocol::Reconcile&) { return amend; },
                               [](const protocol::Export&) { return amend; }},
                    operation);
}

} // namespace

Result<> Session::serve(msg::Operate call, const Reply<protocol::Relaunched>& reply) {
  operations_.emplace_back(std::move(call.request), reply);
  take_next_operation();
  return {};
}

void Session::take_next_operation() {
  if (operations_.empty() || !lifecycle::takes_requests(phase_) ||
      std::exchange(operations_.front().begun, true))
    return;
  recheck([this] {
    fire(lifecycle::event::Requested{verb_of(operations_.front().operation), summary_.record,
                                     summary_.restorable});
  });
}

void Session::fire(lifecycle::Event event) {
  events_.push_back(std::move(event));
  if (events_.size() > 1)
    return;
  bool has_moved = false;
  for (; !events_.empty(); events_.pop_front()) {
    auto [next, effects] = lifecycle::step(phase_, events_.front());
    if (next.index() != phase_.index()) {
      work_ = std::make_shared<PhaseWork>();
      has_moved = true;
    }
    phase_ = next;
    const auto* stopping = std::get_if<lifecycle::phase::Stopping>(&phase_);
    facts_.parking = stopping != nullptr && stopping->parks;
    facts_.launching = lifecycle::launch_status(phase_);
    for (const auto& effect : effects)
      std::visit([this](const auto& one) { carry_out(one); }, effect);
  }
  if (has_moved) {
    update();
    for (const auto& waiting : std::exchange(early_, {}))
      waiting();
  }
  take_next_operation();
}

Task Session::in_phase(Task task) const {
  return [work = std::weak_ptr{work_}, task = std::move(task)] {
    if (!work.expired())
      task();
  };
}

void Session::carry_out(const lifecycle::effect::Answer& answer) {
  if (!is_in<lifecycle::phase::Deleted>() && !is_in<lifecycle::phase::Loading>())
    publish();
  auto done = std::move(operations_.front());
  operations_.pop_front();
  done.response.listing = listing();
  if (done.reply.check(answer.outcome))
    done.reply(std::move(done.response));
  scope_.soon([this] {
    take_next_operation();
    park_when_due();
  });
}

void Session::carry_out(lifecycle::effect::Postpone) {
  operations_.front().begun = false;
}

void Session::carry_out(lifecycle::effect::Perform) {
  const auto& operation = operations_.front().operation;
  if (const auto* renaming = std::get_if<protocol::Rename>(&operation))
    rename(*renaming);
  else if (const auto* exporting = std::get_if<protocol::Export>(&operation))
    export_to(exporting->file);
  else if (std::holds_alternative<protocol::Reconcile>(operation))
    reconcile();
  else if (verb_of(operation) != lifecycle::Verb::amend)
    dismiss();
  else
    answer(fail(Code::failed, "this release does not carry that request out"));
}

void Session::answer(const Result<>& outcome) {
  carry_out(lifecycle::effect::Answer{outcome});
}

void Session::rename(const protocol::Rename& wanted) {
  auto meta = facts_.meta();
  meta.display_name = wanted.label.empty() ? std::nullopt : std::optional{wanted.label};
  auto allowed = meta.display_name ? check_name(wanted.label) : Result<>{};
  if (facts_.stored.damage || facts_.is_unknown())
    allowed = fail(Code::refused, "cannot rename it: {}",
                   facts_.stored.damage.value_or("this release does not know its agent"));
  if (!allowed) {
    answer(allowed);
    return;
  }
  const auto finish = [this](const Result<>& outcome) {
    answer(outcome);
    carry_out(lifecycle::effect::Release{});
  };
  request(find<RegistryActor>(), msg::Claim{meta, true}, prompt_answer_time,
          [this, finish, label = meta.display_name](const Result<>& claimed) {
            if (!claimed) {
              finish(claimed);
              return;
            }
            const auto before = std::exchange(facts_.stored.meta.display_name, label);
            save([this, finish, before](const Result<>& saved) {
              if (!saved)
                facts_.stored.meta.display_name = before;
              finish(saved);
            });
          });
}

void Session::reconcile() {
  const auto repair = summary_.record.reconcile_action;
  if (repair == Repair::none) {
    answer({});
    return;
  }
  if (repair != Repair::remove_pane)
    facts_.stored.meta.mark = name_of(summary_.record.effective_status);
  pane_.remove([this] { save(std::bind_front(&Session::answer, this)); });
}

void Session::dismiss() {
  facts_.stored.meta.dismissed = true;
  if (auto& last = facts_.stored.meta.last_turn)
    last->is_seen = true;
  scope_.offload(
      {Lane::launching},
      [paths = paths_, name = name_] {
        release_parked(paths, name);
        return Result<>{};
      },
      [this](const Result<>&) { save(std::bind_front(&Session::answer, this)); });
}

void Session::export_to(const Path& file) {
  if (!file.is_absolute())
    answer(fail(Code::invalid, "the file '{}' is not an absolute path", file.native()));
  else if (facts_.is_unknown())
    answer(fail(Code::refused, "cannot export {}: this release does not know its agent", name_));
  else
    scope_.offload({Lane::launching}, std::bind_front(export_session, paths_, facts_.meta(), file),
                   std::bind_front(&Session::answer, this));
}

} // namespace detach
