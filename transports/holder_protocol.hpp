// What the supervisor and a holder say to each other. Holders outlive supervisors, so each must
// understand the other's earlier releases: add members, never change them.
//
// A connection to a holder carries one request. If a descriptor comes with it, the request is a
// client's, and is answered on that descriptor.
#pragma once

#include "core/platform/pty.hpp"
#include "core/protocol/terminal_requests.hpp"
#include "core/session/screen_rule.hpp"
#include "core/store/paths.hpp"

namespace detach::holder {

// How detach-holder is started under tmux: in a session's pane, in a pane that the user split off,
// and for each attached user.
inline constexpr std::string_view pane_flag = "--pane";
inline constexpr std::string_view shell_flag = "--shell";
inline constexpr std::string_view viewer_flag = "--viewer";
/// A tmux server that is more restricted than the supervisor would pass that on to a holder in its
/// pane. The pane then only shows the session, and its holder runs beside it.
inline constexpr std::string_view showing_pane_flag = "--showing-pane";
inline constexpr std::string_view beside_pane_flag = "--beside-pane";
/// A session's processes have its identifier in this variable, and detach's own have none.
inline constexpr std::string_view session_variable = "DETACH_SESSION";
/// Tells detach's tmux server from one that a session's program has started.
inline constexpr std::string_view tmux_server_variable = "DETACH_TMUX_SERVER";

/// A new holder's standard input. It answers with a `Run` or an error.
struct Launch {
  Paths paths;
  std::string session_name;
  Path session_folder;
  std::string run_token;
  Path program;
  Words arguments;
  Words environment;
  Path cwd;
  os::Inheritance inheritance;
  Size size;
  int history_lines = 0;
  std::optional<Path> project_lock;
  bool is_agent = false;
  /// A client is about to attach.
  bool awaits_viewer = false;
  /// Show the end of the retained log, then this line.
  std::optional<std::string> banner;

  static void fields(auto& self, auto&& field) {
    field("paths", self.paths);
    field("session_name", self.session_name);
    field("session_folder", self.session_folder);
    field("run_token", self.run_token);
    field("program", self.program);
    field("arguments", self.arguments);
    field("environment", self.environment);
    field("cwd", self.cwd);
    field("inheritance", self.inheritance);
    field("size", self.size);
    field("history_lines", self.history_lines);
    field("project_lock", self.project_lock);
    field("is_agent", self.is_agent);
    field("awaits_viewer", self.awaits_viewer);
    field("banner", self.banner);
  }
};

/// All that a holder knows and policy needs. Each one replaces the last, so a supervisor that has
/// just started is as well informed as one that saw everything.
struct Observation {
  std::string run_token;
  std::string version;
  int clients = 0;
  /// The sessions that those clients run in.
  Words viewed_from;
  /// Styled text, one string a row.
  Words screen;
  bool bracketed_paste = false;
  std::string title;
  /// The payload of the program's last OSC 7501.
  std::string status;
  Time status_at;
  Time output_at;
  /// Input from anyone, and from an attached person.
  Time input_at;
  Time typed_at;
  /// When the text of an `ask` or of the queue was last typed. It outlives a crash of the holder.
  /// Release 0.1.0 does not tell.
  std::optional<Time> prompted_at;
  Time attached_at;
  /// The process group that owns the terminal.
  int foreground = 0;
  std::optional<std::string> log_error;
  /// What the supervisor last gave to `Remember`. It is only in the first on a link.
  std::string memo;
  /// The number of the last `Look`.
  int look = 0;
  /// A `Terminate` was accepted.
  bool terminating = false;
  std::optional<Ending> ending;

  bool may_have_prompted_since(Time time) const { return prompted_at.value_or(input_at) >= time; }

  static void fields(auto& self, auto&& field) {
    field("run_token", self.run_token);
    field("version", self.version);
    field("clients", self.clients);
    field("viewed_from", self.viewed_from);
    field("screen", self.screen);
    field("bracketed_paste", self.bracketed_paste);
    field("title", self.title);
    field("status", self.status);
    field("status_at", self.status_at);
    field("output_at", self.output_at);
    field("input_at", self.input_at);
    field("typed_at", self.typed_at);
    field("prompted_at", self.prompted_at);
    field("attached_at", self.attached_at);
    field("foreground", self.foreground);
    field("log_error", self.log_error);
    field("memo", self.memo);
    field("look", self.look);
    field("terminating", self.terminating);
    field("ending", self.ending);
  }
};

/// Answered with `Pong`.
struct Ping {
  static constexpr std::string_view op = "ping";
  static void fields(auto&, auto&&) {}
};

struct Pong {
  std::string run_token;

  static void fields(auto& self, auto&& field) { field("run_token", self.run_token); }
};

/// A request may have this member, and is then refused by the holder of any other run.
inline constexpr std::string_view meant_run_key = "run_token";

/// Types a prompt and its Enter, unless either would land in a dialog. Answered with `Submitted`.
struct Submit {
  static constexpr std::string_view op = "submit";
  std::string text;
  bool is_agent = true;
  /// Text that is exactly the key of one of a dialog's choices may choose it.
  bool allows_choice = false;
  /// How to tell a dialog. The first that applies wins.
  std::vector<ScreenRule> rules;
  /// As for `protocol::Send`.
  bool progress = false;
  /// Input after this may have begun a draft, so the text is then `blocked`.
  std::optional<Time> input_seen;
  /// What its input box starts with.
  Words prompts;
  /// How long the screen must stand still between the text and its Enter, if longer than usual.
  Duration pause{};

  static void fields(auto& self, auto&& field) {
    field("text", self.text);
    field("input_seen", self.input_seen);
    field("prompts", self.prompts);
    field("pause_ms", self.pause);
    field("is_agent", self.is_agent);
    field("allows_choice", self.allows_choice);
    field("rules", self.rules);
    field("progress", self.progress);
  }
};

/// A dialog as it was observed.
struct Sight {
  /// The `screen_lines` that the screen ends in.
  Words lines;
  Time input_at;
  Time status_at;

  static void fields(auto& self, auto&& field) {
    field("lines", self.lines);
    field("input_at", self.input_at);
    field("status_at", self.status_at);
  }
};

/// Presses a key in a dialog, or types text and its Enter there, unless anything has changed since
/// it was observed. Answered with `Submitted`: `chose`, or `blocked` or `withheld` for a change.
struct Press {
  static constexpr std::string_view op = "press";
  Sight sight;
  std::string key;
  /// In place of `key`.
  std::optional<std::string> text;
  /// As for `Submit`.
  Duration pause{};

  static void fields(auto& self, auto&& field) {
    field("sight", self.sight);
    field("key", self.key);
    field("pause_ms", self.pause);
    field("text", self.text);
  }
};

enum class Submission : std::uint8_t {
  submitted,
  /// A dialog was open, and nothing was typed.
  blocked,
  /// A dialog opened after the text was typed, so its Enter was not.
  withheld,
  /// The text was a choice's key, and was typed as that.
  chose,
};

constexpr auto names(Submission) {
  return spelled("submitted", "blocked", "withheld", "chose");
}

struct Submitted {
  Submission outcome = Submission::submitted;
  /// Of the dialog.
  std::string kind;
  std::string question;

  static void fields(auto& self, auto&& field) {
    field("outcome", self.outcome);
    field("kind", self.kind);
    field("question", self.question);
  }
};

/// `blocked`, with the question, if a dialog kept the text from being submitted.
Result<> check_submitted(const Submitted& submitted, std::string_view session_name);

/// A client's `Send` to a session in which no agent is known to run. One may run behind ssh, so its
/// Enter is kept out of the kinds of dialog that only agents have.
struct GuardedSend {
  static constexpr std::string_view op = protocol::Send::op;
  protocol::Send send;
  /// Without them nothing is guarded.
  std::optional<std::vector<ScreenRule>> rules;
  Words prompts;

  static void fields(auto& self, auto&& field) {
    protocol::Send::fields(self.send, field);
    field("prompts", self.prompts);
    field("rules", self.rules);
  }
};

/// Makes the connection the holder's link: `Observation` lines come out, the commands below go in.
struct Supervise {
  static constexpr std::string_view op = "supervise";
  static void fields(auto&, auto&&) {}
};

struct Terminate {
  static constexpr std::string_view op = "terminate";
  Duration grace{};
  /// Park it, unless it has had input after this moment.
  std::optional<Time> park_since;

  static void fields(auto& self, auto&& field) {
    field("grace_ms", self.grace);
    field("park_since", self.park_since);
  }
};

/// The two words that a parked holder knows: for its `Launch`, and to let it go.
inline constexpr std::string_view recall_word = "recall";
inline constexpr std::string_view release_word = "release";
inline constexpr std::string_view guard_word = "guard";
inline constexpr std::string_view goodbye_word = "goodbye";

/// Answered with the `Launch`.
struct Recall {
  static constexpr std::string_view op = "recall";
  static void fields(auto&, auto&&) {}
};
/// Makes that request on a new connection to a holder.
Result<Launch> recall_launch(int holder, Duration patience);

/// Under tmux, the holder does not see for itself who is attached.
struct Viewed {
  static constexpr std::string_view op = "viewed";
  std::optional<int> clients;
  /// Of someone who is about to attach.
  std::optional<Path> ssh_auth_sock;
  std::optional<std::string> inside;

  static void fields(auto& self, auto&& field) {
    field("clients", self.clients);
    field("ssh_auth_sock", self.ssh_auth_sock);
    field("inside", self.inside);
  }
};

/// The supervisor leaves on purpose and is not to be started again.
struct Goodbye {
  static constexpr std::string_view op = "goodbye";
  static void fields(auto&, auto&&) {}
};

/// Keeps a note for the next supervisor, for facts that end with the session and need no file.
struct Remember {
  static constexpr std::string_view op = "remember";
  std::string memo;

  static void fields(auto& self, auto&& field) { field("memo", self.memo); }
};

/// Asks for an observation now, marked with `number`.
struct Look {
  static constexpr std::string_view op = "look";
  int number = 0;

  static void fields(auto& self, auto&& field) { field("number", self.number); }
};

} // namespace detach::holder
