// The one table of commands, from which both parsing and help are made.
#include "cli/history/verbs.hpp"
#include "cli/install/verbs.hpp"
#include "cli/remote/verbs.hpp"
#include "cli/tasks/verbs.hpp"
#include "cli/usage/usage.hpp"
#include "cli/verbs/keep.hpp"
#include "cli/verbs/restart.hpp"
#include "cli/verbs/verbs.hpp"
#include "core/platform/system.hpp"
#include "providers/catalog.hpp"

#include <algorithm>

namespace detach::cli {
namespace {

constexpr std::string_view start = "Start and return";
constexpr std::string_view look = "See what is going on";
constexpr std::string_view recall = "Read back";
constexpr std::string_view drive = "Drive without attaching";
constexpr std::string_view finish = "Review and finish a task";
constexpr std::string_view tidy = "End and tidy up";
constexpr std::string_view rescue = "Recover after a crash or reboot";
constexpr std::string_view outside = "Agents that were started without detach";
constexpr std::string_view machines = "Other machines";
constexpr std::string_view maintain = "Set up and maintain";
constexpr std::string_view plumbing = "For scripts and other programs";
constexpr std::array group_order{start,  look,    recall,   drive,    finish,  tidy,
                                 rescue, outside, machines, maintain, plumbing};

constexpr std::size_t any_number = SIZE_MAX;

constexpr Option name{"name", "what to call the session", "NAME", 'n'};
constexpr Option transport{"transport", "how the terminal is held: pty or tmux", "KIND"};
constexpr Option detached{"detach", "do not attach", "", 'd'};
constexpr Option keep_awake{"keep-awake", "keep the machine awake while the program runs"};
constexpr Option shared{"shared", "start although another agent works in this project"};
constexpr Option json{"json", "print JSON"};
constexpr Option all_hosts{"all-hosts", "also on every host that has been added"};
constexpr Option ansi{"ansi", "keep colours, styles and links"};
constexpr Option dry_run{"dry-run", "show what would be done"};
constexpr Option force{"force", "do not ask", "", 'f'};
constexpr Option one_session{"session", "clean up only this session", "ID"};
constexpr Option timeout{"timeout", "give up with exit code 2, as in 500, 30s, 5m or none", "TIME"};
constexpr Option only_live{"live", "only sessions that run or are parked"};
constexpr Option of_project{"project",
                            "only that project's and its worktrees'; a folder or its name", "DIR"};
constexpr Option of_provider{"provider", "only that agent's, or the shells", "P[,P...]"};
constexpr Option needing{
    "attention", "only those with a question, answer, error, limited or cut_off", "[KIND,...]"};

/// For a command that takes several names, or filters.
Syntax for_several(std::vector<Option> options) {
  options.insert(options.end(), {of_project, of_provider, needing, force, dry_run, json});
  return {std::move(options), 0, any_number};
}

Command agent(const CatalogEntry& entry) {
  return {entry.name,
          start,
          "[-n NAME] [-d] [--worktree BRANCH [--base REF]] [--shared] [-- ARGS...]",
          fmt::format("Start {} at the project's root", entry.title),
          {{name,
            detached,
            {"worktree", "work in a git worktree of that branch, made if need be", "BRANCH"},
            {"base", "start a new branch there, and not at HEAD", "REF"},
            {"no-setup", "do not run the project's setup command in the worktree"},
            shared,
            transport},
           0,
           0,
           Tail::foreign_options},
          verbs::start_agent,
          entry.examples};
}

std::string_view setup_usage() {
  static const auto usage = [] {
    std::string parts = fmt::format("service|{}restore|watch|notifications|shell|dch",
                                    os::is_macos ? "" : "linger|");
    for (const auto& entry : known_agents())
      if (!entry.extension.files.empty())
        parts.append("|").append(entry.name);
    return fmt::format("[--yes] [--dry-run] [{}]...", parts);
  }();
  return usage;
}

/// The agents' commands follow the first, and each group is brought together.
std::vector<Command> with_agents(std::vector<Command> table) {
  std::ranges::transform(known_agents(), std::inserter(table, table.begin() + 1), agent);
  std::ranges::stable_sort(table, {}, [](const Command& command) {
    return std::ranges::find(group_order, command.group);
  });
  return table;
}

} // namespace

// clang-format off
const std::vector<Command>& commands() {
  static const auto table = with_agents({
    {"open", start, "[-n NAME] [--keep-awake] [-- CMD...]", "Attach to this folder's session, or start it",
     {{name, keep_awake, transport}, 0, 0, Tail::command}, verbs::open,
     "detach\ndetach -n build -- make -j8"},
    {"attach", start, "[--read-only] [-f] [NAME]", "Return to a session; Ctrl-\\ detaches",
     {{{"read-only", "watch without typing or resizing"},
       {"force", "detach all other clients first", "", 'f'}}, 0, 1}, verbs::attach,
     "detach attach review"},
    {"resume", start, "[-d] [--shared] [FILTERS] [UUID|NAME]...", "Continue a conversation, managed before or not",
     for_several({detached, shared, transport, only_live}), verbs::resume,
     "detach resume review\ndetach resume 0199a3f2-6c1e-7b40-9d55-3e8f0a1b2c3d\ndetach resume --live --project ."},
    {"recover", rescue, "[-d] [--shared] [NAME]", "Restart an interrupted run from its checkpoint",
     {{detached, shared}, 0, 1}, verbs::recover},
    {"restore", rescue, "[--dry-run] [--json] [--continue] [--tabs] [--auto] [--from FILE]",
     "Bring back all that a reboot or a closed terminal took",
     {{dry_run, json, {"continue", "also have each agent go on with the turn that was cut off"},
       {"tabs", "also reopen the tabs that were lost, the first one here"},
       {"auto", "like --tabs, but once after each loss; for a shell's start-up"},
       {"from", "restore the agents in Ghostty Session Manager's file instead", "FILE"}}},
     verbs::restore},
    {"approve", start, "[--force] [--json]", "Show this project's setup command, and let it run",
     {{force, {"json", "only show it, as JSON"}}}, verbs::approve},
    {"adopt", outside, "[-d] [--force] PID", "Take over an idle agent that was started without detach",
     {{detached, force}, 1, 1}, verbs::adopt},
    {"park", tidy, "[FILTERS] [NAME]...", "End an idle agent's process; attach or ask wakes it",
     for_several({only_live}), verbs::park, "detach park review docs\ndetach park --live"},
    {"stop", tidy, "[--all] [FILTERS] [NAME]...", "End a session's program and all that it started",
     for_several({{"all", "every live session"}, only_live}), verbs::stop,
     "detach stop review docs\ndetach stop --project . --attention error", "kill"},
    {"kick", tidy, "[NAME]", "Detach a session's clients", {{}, 0, 1}, verbs::kick},
    {"delete", tidy, "[--force] [FILTERS] [NAME]...", "Delete what detach keeps of an ended session",
     for_several({}), verbs::remove, "detach delete review docs\ndetach delete --provider shell --dry-run", "rm"},
    {"rename", tidy, "NAME LABEL", "Set a session's display name; '' clears it",
     {{}, 2, 2}, verbs::rename, "detach rename review 'Review (auth)'"},

    {"export", machines, "NAME FILE", "Write a conversation to one .tar.zst",
     {{}, 2, 2}, verbs::export_conversation, "detach export review review.tar.zst"},
    {"import", machines, "FILE [--project DIR]", "Take in an exported conversation",
     {{{"project", "where its project is on this machine", "DIR"}}, 1, 1}, verbs::import_conversation},

    {"ui", look, "", "Open the dashboard", {}, verbs::ui},
    {"pick", start, "", "Pick a session from a list, and attach to it", {}, verbs::pick},
    {"list", look, "[--json] [--all] [--all-hosts] [FILTERS]", "Show the sessions, those that need you first",
     {{json, {"all", "include old sessions and ended shells", "", 'a'}, all_hosts, only_live, of_project, of_provider, needing}},
     verbs::list, "detach list --project . --attention\ndetach list --json | jq -r 'select(.answer_ready).name'", "ls"},
    {"status", look, "[--json] [NAME | --bar]", "Show one session in full, or a line for a status bar",
     {{json, {"bar", "count the working and waiting sessions"}}, 0, 1}, verbs::status},
    {"brief", look, "[--since TIME] [--json] [--all-hosts]", "Show on one page who needs you, and what each has finished",
     {{{"since", "from then on, as in 12h, 22:00 or 2026-01-31T22:00:00Z", "TIME"}, json, all_hosts}}, verbs::brief,
     "detach brief\ndetach brief --since 22:00 --all-hosts"},
    {"reply", recall, "[NAME] [-n N] [--json]", "Print an agent's last reply, also after its end",
     {{{"last", "the last N replies, each under its prompt", "N", 'n'}, json}, 0, 1}, verbs::reply,
     "detach reply review\ndetach reply review -n 3"},
    {"search", recall, "[--tools] [--project DIR] [--provider P] [--since TIME] [--limit N] [--json] [--all-hosts] [--] WORDS...",
     "Find conversations by what was said in them",
     {{{"tools", "also in commands and their output"}, of_project, of_provider,
       {"since", "only those that went on after then, as in 7d or 22:00", "TIME"},
       {"limit", "only the newest N; on a terminal 20", "N"}, json, all_hosts}, 1, any_number}, history::search,
     "detach search retry bug\ndetach search 'connection reset' --tools --since 7d\ndetach search -- --no-verify"},
    {"show", recall, "[NAME|UUID] [--last N] [--tools] [--json]", "Print a conversation as Markdown, without starting its agent",
     {{{"last", "only the last N prompts, and what followed", "N", 'n'},
       {"tools", "whole tool calls, with their output"}, json}, 0, 1}, history::show,
     "detach show review --last 3\ndetach show 0199a3f2-6c1e-7b40-9d55-3e8f0a1b2c3d --tools > review.md"},
    {"usage", recall, "[--by GROUP] [--since TIME] [--project DIR] [--provider P] [--json] [--all-hosts]",
     "Total the tokens that the agents have used",
     {{{"by", "session (the default), project, model or day", "GROUP"},
       {"since", "from then on, as in 7d, 22:00 or 2026-01-31", "TIME"}, of_project,
       {"provider", "only that agent's", "P[,P...]"}, json, all_hosts}}, verbs::usage,
     "detach usage --since 22:00\ndetach usage --by day --since 30d --project ."},
    {"state", look, "NAME [--explain]", "Print working, blocked, idle, done or unknown",
     {{{"explain", "add the evidence"}}, 0, 1}, verbs::state},
    {"logs", recall, "[--ansi] [-f] [NAME]", "Print the retained output, also after the end",
     {{ansi, {"follow", "go on printing new lines", "", 'f'}}, 0, 1}, verbs::logs},
    {"events", plumbing, "[NAME | --all-hosts] [--notify]", "Print a JSON line for each change",
     {{all_hosts, {"notify", "show other machines' news as notices on this one"}}, 0, 1}, verbs::events,
     "detach spawn notices -- detach events --all-hosts --notify"},
    {"power", look, "status [--json]", "Show whether the machine stays awake, and why",
     {{json}, 0, 1}, verbs::power},
    {"scan", outside, "[--json]", "Show the agents that run outside detach", {{json}}, verbs::scan},

    {"spawn", drive, "NAME [--size CxR] [--env K=V]... [--keep-awake] [--] [CMD...]", "Start a program without attaching",
     {{{"size", "the terminal's columns and rows", "CxR"}, {"env", "set a variable", "K=V"},
       keep_awake, transport}, 1, 1, Tail::command}, verbs::spawn,
     "detach spawn web --size 120x40 --env PORT=8080 -- npm start"},
    {"send", drive, "NAME TEXT...", "Type text; - reads it from standard input",
     {{}, 1, 1, Tail::text}, verbs::send},
    {"run", drive, "NAME TEXT...", "Type text and press Enter",
     {{}, 1, 1, Tail::text}, verbs::run, "detach run build make -j8"},
    {"keys", drive, "NAME KEY...", "Press keys",
     {{}, 1, 1, Tail::text}, verbs::keys, "detach keys web ctrl+c up enter"},
    {"read", drive, "NAME [--ansi] [--cursor] [--recent [N]]", "Print the screen",
     {{ansi, {"cursor", "print 'cursor ROW COL VISIBLE WRAP' on standard error"},
       {"recent", "print the last N lines (100), with history"}}, 1, 2}, verbs::read},
    {"wait", drive, "NAME (--match TEXT | --regex RE | --state S[,S...] | --attention [KIND,...]) [--timeout TIME]",
     "Wait for a line, a state or attention, 10 s by default",
     {{{"match", "a line that holds this text", "TEXT"}, {"regex", "a line that matches (RE2)", "RE"},
       {"state", "one of these states", "S[,S...]"},
       {"attention", "until it needs you: question, answer, error, limited or cut_off"}, timeout}, 1, 2}, verbs::wait,
     "detach wait web --match Listening --timeout 1m\ndetach wait review --state idle,blocked --timeout none"},
    {"ask", drive, "NAME PROMPT [--timeout TIME] [--json]", "Give an agent a prompt and print its reply",
     {{timeout, json}, 2, 2}, verbs::ask,
     "detach ask review 'What is left to do?'\ngit diff | detach ask review -"},
    {"queue", drive, "NAME [TEXT... [--at TIME] [--after OTHER] | --remove N | --move N [--to PLACE] | --clear | --pause | --resume] [--json]",
     "Store a prompt for when the turn before has ended well, or list those stored",
     {{{"at", "not before then, as in 03:00, '2026-12-25 03:00' or 2h", "TIME"},
       {"after", "not before that session's queue has ended well", "OTHER"},
       {"remove", "take that prompt out", "N"}, {"move", "put that prompt first, or at --to", "N"},
       {"to", "its new place, counted from 1", "PLACE"}, {"clear", "take all prompts out"},
       {"pause", "submit nothing more for now"}, {"resume", "go on after a pause"}, json}, 1, any_number}, verbs::queue,
     "detach queue fix 'Now write the tests'\ndetach queue docs --after fix 'Describe the fix'\ndetach queue fix"},
    {"continue", drive, "NAME [--json]", "Have an agent go on with a turn that was cut off, limited or failed",
     {{json}, 0, 1}, verbs::continue_turn},
    {"answer", drive, "NAME [yes|no|CHOICE]... [--text TEXT] [--question ID] [--json]",
     "Answer an agent's question, or show it; yes approves only this once",
     {{{"text", "answer in your own words; - reads standard input", "TEXT"},
       {"question", "type nothing unless this is still the question", "ID"}, json}, 1, any_number}, verbs::answer,
     "detach answer review\ndetach answer review yes\ndetach answer review --text 'Use the staging database'"},
    {"report", plumbing, "NAME working|idle|blocked|done|clear", "Tell detach what a program is doing",
     {{}, 2, 2}, verbs::report, "detach report \"$DETACH_SESSION\" working"},

    {"diff", finish, "[--stat] [--json] [NAME] [PATH]...", "Show a worktree's work against its base, committed or not",
     {{{"stat", "only the files, and how much each has changed"}, json}, 0, any_number}, tasks::diff,
     "detach diff fix --stat\ndetach diff fix src/menu.c"},
    {"merge", finish, "[-m MESSAGE] [--squash] [--keep] [--check COMMAND] [--fix] NAME...",
     "Commit and merge its work, then remove its worktree",
     {{{"message", "for the commit of what is uncommitted, or of a squash", "MESSAGE", 'm'},
       {"squash", "make it one commit"}, {"keep", "leave the session, its worktree and its branch"},
       {"check", "first run this on the merged result", "COMMAND"},
       {"fix", "hand a conflict or a failure to the agent"},
       {"into", "merge into this branch in place of its base", "BRANCH"}, json}, 1, any_number}, tasks::merge,
     "detach merge fix -m 'Fix the menu'\ndetach merge --check 'make test' --fix login search"},
    {"discard", finish, "[--force] [--dry-run] [--json] NAME...", "Save its work under refs/detach/, then remove its worktree",
     {{force, dry_run, json}, 1, any_number}, tasks::discard},

    {"config", maintain, "[KEY [VALUE]]", "Show or change the settings",
     {{}, 0, 2}, verbs::config, "detach config notify-desktop on"},
    {"storage", tidy, "[--json]", "Show what each session takes on disk",
     {{json, dry_run, force, one_session}, 0, 1}, verbs::storage},
    {"cleanup", tidy, "[--dry-run] [--force] [--json] [--session ID]...", "Delete stopped and orphaned sessions",
     {{json, dry_run, force, one_session}}, verbs::cleanup},
    {"reconcile", rescue, "[--dry-run] [--json]", "Record what became of runs that vanished",
     {{dry_run, json}}, verbs::reconcile},
    {"restart", maintain, "NAME | --all [-f]", "Move live sessions onto this binary, in place",
     {{{"all", "every live session, and the supervisor"}, {"force", "also those that are current", "", 'f'}}, 0, 1},
     verbs::restart},
    {"watch", outside, "on|off|status [--terminal NAME]... [--json]",
     "Keep a record of agents outside detach, for restore",
     {{{"terminal", "only in this terminal; 'all' lifts the limit", "NAME"}, json}, 1, 1}, verbs::watch,
     "detach watch on\ndetach watch on --terminal ghostty --terminal tmux"},
    {"shell-init", maintain, "bash|zsh|fish", "Print a start-up line that runs 'restore --auto'",
     {{}, 1, 1}, verbs::shell_init, "detach shell-init bash >> ~/.bashrc"},
    {"setup", maintain, setup_usage(),
     "Offer the optional parts, showing each change first",
     {{{"yes", "take the defaults, or the named parts, without asking", "", 'y'}, dry_run}, 0, any_number}, verbs::setup,
     "detach setup\ndetach setup --yes restore dch"},
    {"doctor", maintain, "[--platform] [--json]", "Check the installation and the machine, with remedies",
     {{{"platform", "instead, try each thing that detach needs of the system"}, json}}, verbs::doctor},
    {"repair", maintain, "", "Mend installed files, permissions, units and stale sockets", {}, verbs::repair},
    {"uninstall", maintain, "[--keep-state | --purge-state]", "Remove detach and what setup has added",
     {{{"keep-state", "keep the sessions' records and checkpoints (the default)"},
       {"purge-state", "delete them too"}}}, verbs::uninstall},
    {"daemon", maintain, "start|stop|status|logs", "Manage the supervisor; sessions outlive it",
     {{}, 1, 1}, verbs::daemon},
    {"socket", plumbing, "", "Print the path of the supervisor's socket", {}, verbs::socket},

    {"hosts", machines, "add HOST | remove HOST | install HOST [--from SOURCE] | list [--json]",
     "Choose the machines to show here, or install detach on one",
     {{json, {"from", "the URL or folder of the release to install", "SOURCE"}}, 0, 2}, remote::hosts,
     "detach hosts install box\ndetach hosts add box\ndetach attach box:review"},
    {"move", machines, "NAME HOST [--project DIR]", "Continue an idle conversation on another machine",
     {{{"project", "where its project is on that machine", "DIR"}}, 2, 2}, remote::move,
     "detach move review box --project src/app\ndetach move box:review local"},
    {"survey", plumbing, "[DIR]", "Describe this login to a client; ssh runs it", {{}, 0, 1}, remote::survey},
    {"relay", plumbing, "", "Speak the protocol on standard input and output", {}, remote::relay},
  });
  return table;
}
// clang-format on

const Command* find_command(std::string_view name) {
  const auto found = std::ranges::find_if(commands(), [&](const Command& command) {
    return !name.empty() && (command.name == name || command.alias == name);
  });
  return found != commands().end() ? &*found : nullptr;
}

} // namespace detach::cli
