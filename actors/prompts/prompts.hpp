// The one writer of prompts to a session's agent: `ask`, `run`, the dashboard's and the queue's.
// It types one text at a time, through a holder that keeps it out of any dialog.
#pragma once

#include "actors/messages.hpp"
#include "actors/prompts/answering.hpp"
#include "actors/prompts/ask.hpp"
#include "actors/prompts/queue_plan.hpp"
#include "actors/prompts/typing.hpp"
#include "actors/runtime/wall_alarm.hpp"

#include <list>

namespace detach {

class Prompts : public Actor<msg::Prompts> {
public:
  static constexpr std::string_view kind = "prompts";

  Prompts(Origin origin, SessionActor session) : Actor(origin), session_(std::move(session)) {}

  void handle(msg::Scene scene);
  Result<> handle(msg::Ask call, const Reply<protocol::Answer>& reply);
  Result<> handle(msg::Choose call, const Reply<protocol::Chosen>& reply);
  Result<> handle(msg::Run call, const Reply<bool>& reply);
  Result<> handle(msg::UseQueue call, const Reply<protocol::QueueReport>& reply);

private:
  struct Asker {
    Asking ask;
    std::optional<std::string> ticket;
    /// None once its client has gone, or has been told that the time is up.
    std::optional<Reply<protocol::Answer>> reply;
    Subscription timeout;
    Subscription hang_up;
  };

  /// The outcome of an `ask` with a ticket, in case its connection broke before it got there.
  struct Receipt {
    std::string ticket;
    /// None if the prompt was never submitted.
    std::optional<Result<protocol::Answer>> outcome;
  };

  struct Runner {
    msg::Run call;
    Reply<bool> reply;
    Subscription hang_up;
    /// Until then, a dialog that the holder cannot see may be one that has just been answered.
    Deadline doubts_until;
    bool is_typing = false;
  };

  /// The queue as it is on disk, and what is under way for it.
  struct Queueing {
    /// None until it has been read.
    std::optional<Result<Queue>> stored;
    /// The file is being read or written, and nothing is decided until that is over.
    bool is_on_disk = false;
    std::list<std::pair<msg::UseQueue, Reply<protocol::QueueReport>>> edits;
    std::optional<QueueStatus> told;
    /// Waits for the agent to be ready for that text.
    std::optional<std::pair<std::string, Asking>> sender;
    /// Why the agent was not, and its last output by then.
    std::optional<std::pair<std::string, Time>> hindrance;
    bool has_looked = false;
    bool is_holder_silent = false;
    int enters = 0;
    /// Of the latest prompt, for waking.
    protocol::Caller caller;
    bool is_waking = false;
    /// In a row, and why the last one failed.
    int failed_wakes = 0;
    std::string wake_error;
    /// The run that was parked, if its environment is gone.
    std::string unwakeable_run;
    /// The prompt for which the registry has been asked about another queue.
    std::optional<int> awaited;
    /// The outcome of a step that is to be stored.
    std::list<std::function<Queue(Queue)>> outcomes;
    std::optional<std::string> write_error;
    int failed_writes = 0;
    /// Nothing is tried until it has run out.
    Subscription rest;
  };

  struct Answerer {
    Answerer(Answering answer, Reply<protocol::Chosen> reply)
        : answer(std::move(answer)), reply(std::move(reply)) {}
    Duration elapsed() const { return std::chrono::ceil<Duration>(Clock::now() - began); }

    Answering answer;
    Reply<protocol::Chosen> reply;
    Clock::time_point began = Clock::now();
    Subscription hang_up;
    Subscription pause;
    bool is_typing = false;
  };

  // answers.cpp
  void advance_answer();

  // prompts.cpp
  void advance();
  void advance_run();
  void finish_run(const Result<holder::Submitted>& typed);
  void type(holder::Submit submit, Typing::Ports ports);
  void start_typing(json::Value request, Typing::Ports ports);
  /// The kind of a dialog that the holder would not keep the text out of.
  std::optional<std::string> unguarded_dialog() const;

  // asks.cpp
  /// False if the prompt is still to be asked.
  Result<bool> rejoin(const msg::Ask& call, const Reply<protocol::Answer>& reply);
  void attend(Asker& asker, const msg::Ask& call, const Reply<protocol::Answer>& reply);
  void advance_asks();
  void submit(Asker& asker, const std::string& text);
  void conclude(Asker& asker, const std::optional<Result<protocol::Answer>>& outcome);
  void look(int number);
  void follow_clock();

  // queue.cpp
  void advance_queue();
  void take_edit();
  queueing::Step plan_queue() const;
  void tell_status(const queueing::Step& step);
  void store(Queue queue, std::function<void(const Result<>&)> then = {});
  void rest_queue(Duration time);
  void note_failed_wake(const Error& error);
  void pause_queue(std::string reason);
  void carry_out(const queueing::Wait& wait);
  void carry_out(const queueing::Store& step) { store(step.queue); }
  void carry_out(const queueing::Send& step);
  void carry_out(queueing::Look);
  void carry_out(queueing::PressEnter);
  void carry_out(queueing::Wake);
  void carry_out(const queueing::AwaitOther& other);
  void type_for_queue(std::string text, std::optional<Time> input_seen = {});
  /// The queue's text is on its way into a turn, so no `ask` may begin.
  bool is_queue_sending() const;

  SessionActor session_;
  msg::Scene scene_;
  std::list<Asker> asks_;
  std::list<Receipt> receipts_;
  std::list<Runner> runs_;
  Queueing queue_;
  WallAlarm queue_alarm_{scope_, [this] { advance(); }};
  std::optional<Answerer> answerer_;
  /// Nothing else happens from the decision to type until the holder's answer.
  bool is_typing_ = false;
  std::optional<Typing> typing_;
  /// Its holder is of release 0.1.0, and types whatever it is sent.
  bool is_holder_unguarded_ = false;
  /// The number of the `Look` that is unanswered, with the wait for it.
  std::optional<std::pair<int, Subscription>> look_;
  /// The wall clock's lead over the steady one, which changes when it is set or the machine sleeps.
  std::optional<Duration> clock_lead_;
  Alarm alarm_{scope_, [this] { advance(); }};
};

} // namespace detach
