# detach itself knows the candidates. Where it has none, file names are completed.
function __detach_candidates
    set -l word (commandline --current-token --cut-at-cursor)
    set -l before (commandline --current-process --cut-at-cursor --tokenize)
    set -l found (detach __complete $before[2..] "$word" 2>/dev/null)
    if set -q found[1]
        printf '%s\n' $found
    else
        __fish_complete_path "$word"
    end
end
complete --command detach --no-files --arguments '(__detach_candidates)'
