#include "core/git/included_files.hpp"

#include <algorithm>

namespace detach {
namespace {

namespace fs = std::filesystem;

constexpr auto include_file = ".worktreeinclude";

/// Those of `files` that git ignores.
Result<Words> ignored_of(const Git& git, const Words& files) {
  // With "./", a name that begins with a colon is no pattern.
  std::string input;
  for (const auto& file : files)
    input += "./" + file + '\0';
  const auto checked = TRY(git.attempt({"check-ignore", "--no-index", "-z", "--stdin"}, input));
  if (checked.status > 1 || checked.output_is_cut)
    return fail(Code::failed, "git: {}",
                checked.output_is_cut ? "too many files" : git_complaint(checked));
  Words ignored;
  for (const auto file : split(checked.output, '\0'))
    if (file.starts_with("./"))
      ignored.emplace_back(file.substr(2));
  return ignored;
}

/// The branch may have a file of that name, or a link on the way there that leads anywhere.
bool is_vacant(const Path& target) {
  std::error_code error;
  return !exists(symlink_status(target, error)) &&
         weakly_canonical(target.parent_path(), error) == target.parent_path();
}

Result<> copy_one(const Path& from, const Path& to) {
  std::error_code error;
  create_directories(to.parent_path(), error);
  if (!error)
    copy(from, to, fs::copy_options::copy_symlinks, error);
  if (error)
    return fail_with(error, "cannot copy {}", from.native());
  return {};
}

Result<Words> files_to_include(const Git& source) {
  // git would match nothing in UTF-16, or between bare carriage returns, and not say so.
  const auto patterns = TRY(os::read_file(source.folder() / include_file));
  if (patterns.contains('\0') || (trim(patterns).contains('\r') && !patterns.contains('\n')))
    return fail(Code::invalid, "git cannot read it; save it as UTF-8, with LF or CRLF line ends");
  const auto named = TRY(source.run(
      {"ls-files", "-z", "--others", "--ignored", fmt::format("--exclude-from={}", include_file)}));
  Words files;
  for (const auto file : split(named, '\0'))
    if (!file.ends_with('/')) // A repository of its own.
      files.emplace_back(file);
  return ignored_of(source, files);
}

Result<> include_files(const Git& source, const Git& worktree, Words& problems) {
  auto files = TRY(files_to_include(source));
  std::erase_if(files, [&](const auto& file) { return !is_vacant(worktree.folder() / file); });
  // A secret that the branch does not ignore would be committed with the agent's work.
  const auto safe = TRY(ignored_of(worktree, files));
  auto next = safe.begin();
  for (const auto& file : files) {
    if (next == safe.end() || *next != file) {
      problems.push_back(fmt::format("{} was not copied, as this branch does not ignore it", file));
      continue;
    }
    ++next;
    if (const auto copied = copy_one(source.folder() / file, worktree.folder() / file); !copied)
      problems.push_back(copied.error().message);
  }
  return {};
}

} // namespace

Words copy_included_files(const Git& source, const Git& worktree) {
  constexpr std::size_t most_notes = 5;
  if (!os::exists(source.folder() / include_file))
    return {};
  Words notes;
  if (const auto included = include_files(source, worktree, notes); !included)
    notes.push_back("nothing was copied: " + included.error().message);
  if (const auto count = notes.size(); count > most_notes) {
    notes.resize(most_notes);
    notes.back() = fmt::format("{} more files were not copied", count - most_notes + 1);
  }
  for (auto& note : notes)
    note.insert(0, fmt::format("{}: ", include_file));
  return notes;
}

} // namespace detach
