#include "providers/config_file.hpp"

#include "core/base/text.hpp"

namespace detach {

Result<std::string> read_config_file(const Path& file) {
  // In some projects, the name of the config folder is taken by a file.
  if (!os::exists(file) && !os::is_folder(file.parent_path()))
    return std::string{};
  return std::string{without_byte_order_mark(TRY(os::read_file_if_present(file)))};
}

Path main_checkout_of(const Path& project) {
  constexpr std::string_view label = "gitdir:";
  const auto link = os::read_file(project / ".git").value_or("");
  if (!link.starts_with(label))
    return project;
  const auto worktrees = (project / trim(std::string_view{link}.substr(label.size())))
                             .lexically_normal()
                             .parent_path();
  return worktrees.filename() == "worktrees" ? worktrees.parent_path().parent_path() : project;
}

} // namespace detach
