#include "core/platform/abilities.hpp"

namespace detach::os {

Words unsupported_features() {
  const auto& able = abilities();
  Words lacking;
  for (const auto& [is_there, feature] :
       {std::pair{able.has_process_descriptors, "sleeping until a process ends"},
        {able.signals_by_descriptor, "signals by descriptor"},
        {able.adopts_orphans, "adopting orphans"},
        {able.has_memory_files, "memory files"},
        {able.shows_others_limits, "other processes' limits"}})
    if (!is_there)
      lacking.emplace_back(feature);
  return lacking;
}

} // namespace detach::os
