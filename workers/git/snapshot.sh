# Turns the files in the working folder into a commit and a bundle, inside a sandbox.
# The folder is read-only, and GIT_DIR is a repository of HQ's own, so no hook, config, lock or
# index flag of the agent's has any effect.
#
#   $1  the base; empty with no surface
#   $2  the parents to use when the folder's own history is of no use
#   $3  "history" to try that history first
#   $4  the most KiB that one file written here may take
#   $5… paths that must not leave
set -euo pipefail
base=$1 known=$2 history=$3
trap '' XFSZ
ulimit -f "$4"
shift 4
nothing=4b825dc642cb6eb9a060e54bf8d69288fbee4904

# The same tree on the same parents is the same commit, whenever it is asked for.
commit() {
    local IFS=- parent options=()
    local made="$GIT_DIR/made/$*"
    for parent in "${@:2}"; do options+=(-p "$parent"); done
    [[ -s $made ]] || git commit-tree "${options[@]}" "$1" <"$GIT_DIR/message" >"$made"
    echo "$(<"$made")"
}

keep_out() {
    (($# == 0)) || git reset -q --no-refresh "${base:-$nothing}" -- "$@"
}

# The Git LFS files that the work's pointers name, as entries of a tree.
large_files() {
    local name store file
    git rev-list --objects --no-object-names --filter=blob:limit=1k "$tip" ${base:+"^$base"} |
        git cat-file --batch | sed -n 's/^oid sha256:\([0-9a-f]\{64\}\)$/\1/p' | sort -u |
        while read -r name; do
            for store in "$GIT_DIR" .git; do
                file=$store/lfs/objects/${name:0:2}/${name:2:2}/$name
                if [[ -f $file && $(sha256sum <"$file") == "$name "* ]]; then
                    file=$(git hash-object -w --stdin <"$file")
                    printf '100644 blob %s\t%s\n' "$file" "$name"
                    break
                fi
            done
        done
}

parents=()
if [[ $history ]]; then
    head=$(timeout 10 git --git-dir=.git rev-parse -q --verify HEAD 2>/dev/null) || head=
    if [[ $head ]]; then
        parents=("$head")
        if [[ -f .git/MERGE_HEAD ]]; then parents+=("$(head -c 40 .git/MERGE_HEAD)"); fi
        [[ "${parents[*]}" =~ ^[0-9a-f]{40}( [0-9a-f]{40})?$ ]]
        # After an aborted merge or a checkout of an older commit the files stand on less than
        # the base. Claiming the base then would silently undo its newer commits.
        if [[ $base && $base != "$head" ]]; then base=$(git merge-base "$base" "${parents[@]}"); fi
    fi
fi
((${#parents[@]})) || read -ra parents <<<"$known"
head=${parents[0]:-}
git read-tree --reset "${head:-$nothing}"

if (($#)) && [[ $head && $head != "$base" ]]; then
    leaked=$(git rev-list -1 --full-history "${parents[@]}" ${base:+"^$base"} -- "$@")
    if [[ $leaked ]]; then
        keep_out "$@"
        tree=$(git write-tree)
        head=$(commit "$tree" $base)
        parents=("$head")
    fi
fi

# A nested repository that is no declared submodule is saved as its files.
if [[ $head && $head != "$base" ]]; then
    git diff-tree -r -z --diff-filter=AT "${base:-$nothing}" "$head" >/tmp/added
    while IFS= read -rd '' entry && IFS= read -rd '' path; do
        if [[ ${entry:8:6} == 160000 ]] &&
            ! git config -f .gitmodules --fixed-value --get-regexp '\.path$' "$path" &>/dev/null
        then git update-index --force-remove -- "$path"; fi
    done </tmp/added
fi

if [[ -f .git/info/exclude ]]; then cat .git/info/exclude; fi >"$GIT_DIR/info/exclude"
while :; do
    git ls-files -z --others --exclude-standard --exclude-from="$GIT_DIR/kept-out" >/tmp/new
    grep -z '/$' /tmp/new >/tmp/nested || break
    # git enters a nested repository only if the index has something under it.
    while IFS= read -rd '' path; do
        printf '100644 %s\t%s.hq-absent\0' e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 "$path"
    done </tmp/nested | git update-index -z --replace --index-info
    if cmp -s /tmp/nested /tmp/before; then break; fi
    mv /tmp/nested /tmp/before
done
if [[ $history && -f .git/index ]]; then  # ignored files that were added on purpose
    GIT_INDEX_FILE=$PWD/.git/index git ls-files -zci --exclude-standard 2>/dev/null |
        while IFS= read -rd '' path; do
            if [[ -f $path || -L $path ]]; then printf '%s\0' "$path"; fi
        done >>/tmp/new || :
fi
git add --update
[[ ! -s /tmp/new ]] || git update-index -z --add --remove --replace --stdin </tmp/new
keep_out "$@"

tree=$(git write-tree)
was=$nothing
[[ -z $head ]] || was=$(git rev-parse "$head^{tree}")
tip=$head
if [[ $tree != "$was" ]] || ((${#parents[@]} > 1)); then tip=$(commit "$tree" "${parents[@]}"); fi

if [[ $tip != "$base" ]]; then
    echo "$tip" >"$GIT_DIR/refs/heads/work"
    refs=(refs/heads/work)
    if [[ -e /hq-git/git-lfs ]]; then large_files >/tmp/large; fi
    if [[ -s /tmp/large ]]; then
        git update-ref refs/large-files "$(git mktree </tmp/large)"
        refs+=(refs/large-files)
    fi
    git bundle create -q - "${refs[@]}" ${base:+"^$base"} >"$GIT_DIR/bundle"
fi
echo "$base,$head,$tip" >"$GIT_DIR/result"
