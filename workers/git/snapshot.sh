# Turns the working folder and its repository into commits and one pack, inside a sandbox.
# The folder is read-only, and GIT_DIR is a repository of HQ's own, so no hook, config, lock or
# index flag of the agent's has any effect. The kept packs there are what is stored already.
#
# It is told in variables:
#   base, branch   the base, empty with no surface, and the task's branch
#   known          the parents to use when the folder's own history is of no use
#   history        set to use that history
#   aside          set to save the stash and the other branches too
#   allowance      the most bytes of uncommitted files to take
#   room           the most KiB that the pack may take
#   continues      set if the pack may leave out what is stored, which stands on `stored_base`
#   earlier        commits of earlier snapshots that must stay within reach
# and in files of GIT_DIR: message, test-only and made-by-setup (paths), kept-out (patterns).
# It answers in `pack` and in `result`, whose records are a kind, a space and a value.
set -euo pipefail
nothing=4b825dc642cb6eb9a060e54bf8d69288fbee4904
is_id='^[0-9a-f]{40}$'
mapfile -d '' test_only <"$GIT_DIR/test-only"
mapfile -d '' made_by_setup <"$GIT_DIR/made-by-setup"
exec 3>"$GIT_DIR/result"

say() { printf '%s %s\0' "$1" "$2" >&3; }

# The same tree on the same parents is the same commit, whenever it is asked for.
commit() {
    local IFS=- parent options=()
    local made="$GIT_DIR/made/$*"
    for parent in "${@:2}"; do options+=(-p "$parent"); done
    [[ -s $made ]] || git commit-tree "${options[@]}" "$1" <"$GIT_DIR/message" >"$made" || exit
    echo "$(<"$made")"
}

keep_out() {
    ((${#test_only[@]} == 0)) ||
        git reset -q --no-refresh "${base:-$nothing}" -- "${test_only[@]}"
}

# Sets `parents` to what the files stand on, and `own` to the task's branch.
read_history() {
    local id ref state
    while read -r id ref; do
        case $ref in
        HEAD) parents=("$id") ;;
        "refs/heads/$branch") own=$id ;;
        *) branches[${ref#refs/heads/}]=$id ;;
        esac
    done < <(timeout 10 git --git-dir=.git show-ref --head --heads 2>/dev/null)
    if ((${#parents[@]})) && [[ -f .git/MERGE_HEAD ]]; then
        parents+=("$(head -c 40 .git/MERGE_HEAD)")
        [[ ${parents[1]} =~ $is_id ]]
    fi
    for state in rebase-merge:rebase rebase-apply:rebase sequencer:cherry-pick BISECT_LOG:bisect; do
        if [[ -e .git/${state%:*} ]]; then say under_way "${state#*:}"; fi
    done
}

# Whether the files stand on this commit.
contained() {
    local beyond
    [[ " ${parents[*]} " == *" $1 "* ]] && return
    beyond=$(git rev-list -1 "$1" --not "${parents[@]}") || exit
    [[ -z $beyond ]]
}

# After an aborted merge or a reset the work stands on less than the base. Claiming the base then
# would silently undo its newer commits. Fails if these commits share no history with it.
lower_base() {
    [[ $base && $base != "${1:-}" ]] || return 0
    (($#)) || return 1
    local shared
    shared=$(git merge-base "$base" "$@") || { (($? == 1)) || exit 1; return 1; }
    base=$shared
}

save_aside() {
    local id name file
    for name in "${!branches[@]}"; do
        id=${branches[$name]}
        contained "$id" || { say branch "$id $name"; set_aside+=("$id"); }
    done
    # The oldest first. What a rebase or a merge has stashed for itself is the newest.
    for file in logs/refs/stash rebase-merge/autostash rebase-apply/autostash MERGE_AUTOSTASH; do
        [[ -f .git/$file ]] || continue
        while read -r id name _ || [[ $id ]]; do
            id=${name:-$id}
            if [[ $id =~ $is_id ]]; then say stash "$id"; set_aside+=("$id"); fi
        done <".git/$file"
    done
}

# No commit that leaves may hold a test-only file, so those that do are made into one without it.
drop_test_only() {
    ((${#test_only[@]})) && [[ $head && $head != "$base" ]] || return 0
    local path tree
    git log -z --format= --name-only --no-renames -c --full-history \
        "${parents[@]}" ${base:+"^$base"} -- "${test_only[@]}" >/tmp/leaked
    [[ -s /tmp/leaked ]] || return 0
    while IFS= read -rd '' path; do [[ -z $path ]] || say test_only "$path"; done </tmp/leaked
    keep_out
    tree=$(git write-tree)
    head=$(commit "$tree" $base)
    parents=("$head")
}

# A nested repository that is no declared submodule is saved as its files.
drop_nested_repositories() {
    [[ $head && $head != "$base" ]] || return 0
    local entry path
    git diff-tree -r -z --diff-filter=AT "${base:-$nothing}" "$head" >/tmp/added
    while IFS= read -rd '' entry && IFS= read -rd '' path; do
        if [[ ${entry:8:6} == 160000 ]] &&
            ! git config -f .gitmodules --fixed-value --get-regexp '\.path$' "$path" &>/dev/null
        then git update-index --force-remove -- "$path"; is_touched=1; fi
    done </tmp/added
}

# Sets `changed` to the paths that differ from the index.
list_changes() {
    local record path line modified=() nested=() entered=
    while :; do
        git ls-files -zt --modified --others --exclude-standard \
            --exclude-from="$GIT_DIR/kept-out" >/tmp/listed 2>/tmp/warnings
        changed=() modified=() nested=()
        while IFS= read -rd '' record; do
            case $record in
            \?*/) nested+=("${record:2}") ;;
            \?*) changed+=("${record:2}") ;;
            *) modified+=("${record:2}") ;;
            esac
        done </tmp/listed
        [[ ${#nested[@]} != 0 && ${nested[*]} != "$entered" ]] || break
        entered=${nested[*]}
        # git enters a nested repository only if the index has something under it.
        printf '100644 e69de29bb2d1d6434b8b29ae775ad8c2e48c5391\t%s.hq-absent\0' "${nested[@]}" |
            git update-index -z --replace --index-info
    done
    while IFS= read -r line; do
        if [[ $line =~ "could not open directory '"(.*)"': Permission denied" ]]; then
            say unreadable "${BASH_REMATCH[1]}"
        fi
    done </tmp/warnings

    # A file whose bytes are those of the commit is untouched, whatever its attributes ask for.
    if ((${#modified[@]})); then
        local -A differs=()
        echo '* -text !eol -ident !filter !working-tree-encoding' >"$GIT_DIR/info/attributes"
        git ls-files -z --modified >/tmp/listed 2>/dev/null
        : >"$GIT_DIR/info/attributes"
        while IFS= read -rd '' path; do differs["/$path"]=1; done </tmp/listed
        for path in "${modified[@]}"; do
            if [[ ${differs["/$path"]:-} ]]; then changed+=("$path"); fi
        done
    fi
    if [[ $history && -f .git/index ]]; then  # ignored files that were added on purpose
        while IFS= read -rd '' path; do
            if [[ -f $path || -L $path ]]; then on_purpose+=("$path"); fi
        done < <(GIT_INDEX_FILE=$PWD/.git/index timeout 60 git ls-files -zci --exclude-standard \
            --exclude-from="$GIT_DIR/kept-out" 2>/dev/null)
    fi
    if ((${#on_purpose[@]})); then
        local -A tracked=()
        git ls-files -zci --exclude-standard --exclude-from="$GIT_DIR/kept-out" >/tmp/listed
        while IFS= read -rd '' path; do tracked["/$path"]=1; done </tmp/listed
        for path in "${on_purpose[@]}"; do [[ ${tracked["/$path"]:-} ]] || changed+=("$path"); done
    fi
}

# Adds the changes that can be added, the smallest first, and names the rest.
add_changes() {
    local path folder size files=() taken=() left=$allowance
    for path in "${changed[@]}"; do
        folder=./$path
        until [[ -e $folder || -L $folder ]]; do folder=${folder%/*}; done
        if [[ -L $path ]]; then taken+=("$path")
        elif [[ -f $path && -r $path ]]; then files+=("$path")
        elif [[ -f $path || (-d $folder && ! -x $folder) ]]; then say unreadable "$path"
        else removed+=("$path")
        fi
    done
    if ((${#files[@]})); then
        while IFS= read -rd '' path; do
            size=${path%% *} path=${path#* }
            if ((size <= left)); then taken+=("$path"); left=$((left - size))
            elif ((allowance)); then say too_large "$path"
            else say rejected "$path"
            fi
        done < <(printf '%s\0' "${files[@]}" | xargs -0 stat --printf '%s %n\0' -- 2>/dev/null |
            sort -zn)
    fi
    if ((${#removed[@]})); then
        printf '%s\0' "${removed[@]}" | git update-index -z --force-remove --stdin
    fi
    ((${#taken[@]})) || return 0
    if ! printf '%s\0' "${taken[@]}" | add_files; then
        for path in "${taken[@]}"; do printf '%s\0' "$path" | add_files || say rejected "$path"; done
    fi
}

add_files() {
    local errors
    errors=$(git update-index -z --add --remove --replace --stdin 2>&1) &&
        [[ $errors != *'Ignoring path'* ]] && return
    # A full disk is no fault of the file's.
    if [[ $errors == *'No space left'* || $errors == *'quota exceeded'* ]]; then
        echo "$errors" >&2
        kill $$
    fi
    return 1
}

# Names what was written since setup in the places where only HQ has git look away.
name_passed_over() {
    local path
    for path in "${test_only[@]}"; do
        if [[ $path -nt $GIT_DIR/kept-out ]]; then say test_only_changed "$path"; fi
    done
    ((${#made_by_setup[@]})) || return 0
    while IFS= read -rd '' path; do
        if [[ $path != */ && $path -nt $GIT_DIR/kept-out ]]; then say passed_over "$path"; fi
    done < <(git ls-files -z --others --exclude-standard --exclude=__pycache__ --exclude=.cache \
        -- "${made_by_setup[@]}" 2>/dev/null)
}

# The Git LFS files that the pointers in these commits name, as a tree.
large_files() {
    local name store file
    git rev-list --objects --no-object-names --filter=blob:limit=1k "$@" ${base:+"^$base"} |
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
        done >/tmp/large || exit
    [[ ! -s /tmp/large ]] || git mktree </tmp/large
}

# Sets `head`, and `tip` to that with the uncommitted files.
snapshot_files() {
    head=${parents[0]:-}
    git read-tree --reset "${head:-$nothing}"
    [[ $away ]] || drop_test_only
    drop_nested_repositories
    : >"$GIT_DIR/info/attributes"
    if [[ -f .git/info/exclude && -r .git/info/exclude ]]; then cat .git/info/exclude; fi \
        >"$GIT_DIR/info/exclude"
    list_changes
    tip=$head
    if [[ $is_touched || ${#changed[@]} != 0 || ${#parents[@]} -gt 1 ]]; then
        add_changes
        keep_out
        tree=$(git write-tree)
        was=$nothing
        [[ -z $head ]] || was=$(git rev-parse "$head^{tree}")
        if [[ $tree != "$was" || ${#parents[@]} -gt 1 ]]; then
            tip=$(commit "$tree" "${parents[@]}")
        fi
    fi
    : >"$GIT_DIR/info/exclude"
    name_passed_over
}

parents=() set_aside=() on_purpose=() removed=() own='' away='' is_touched=''
declare -A branches=()
[[ -z $history ]] || read_history
[[ ${#parents[@]} != 0 ]] || read -ra parents <<<"${own:-$known}"
# With HEAD away from the task's branch, the branch is the work, and the files are set aside.
if [[ $own ]] && ! contained "$own"; then away=1; fi
if [[ $away ]] && ! lower_base "$own"; then branches[unrelated-${own:0:8}]=$own away=''; fi
if [[ -z $away ]] && ! lower_base "${parents[@]}"; then
    [[ $known ]] || { echo 'HEAD shares no history with the base' >&2; exit 1; }
    branches[unrelated-${parents[0]:0:8}]=${parents[0]}
    read -ra parents <<<"$known"
    lower_base "${parents[@]}"
fi

if [[ $away ]]; then
    snapshot_files
    left_off=left-off-${tip:0:8}
    for name in "${!branches[@]}"; do
        if [[ ${branches[$name]} == "$tip" ]]; then left_off=$name; fi
    done
    say left_off "$left_off"
    say branch "$tip $left_off"
    set_aside+=("$tip")
    parents=("$own")
    [[ -z $aside ]] || save_aside
    head=$own
    if ((${#test_only[@]})); then git read-tree --reset "$head"; drop_test_only; fi
    tip=$head
else
    [[ -z $aside ]] || save_aside
    snapshot_files
fi
say base "$base"
say head "$head"
say tip "$tip"
say parents "${parents[*]}"

read -ra stored <<<"$earlier"
wanted=($tip "${set_aside[@]}" $earlier)
[[ ${wanted[*]} != "$base" ]] || { say whole ''; exit 0; }

if [[ -e /hq-git/git-lfs ]]; then
    large=$([[ -z $tip ]] || large_files "$tip")
    large_aside=$([[ -z ${set_aside[*]}$earlier ]] || large_files "${set_aside[@]}" $earlier)
    say large "$large"
    say large_aside "$large_aside"
    wanted+=($large $large_aside)
fi
# What is stored leans on its own base, so it serves only while the work's base contains that.
options=(--honor-pack-keep --shallow)
if [[ -z $continues ]] ||
    { [[ $stored_base != "$base" ]] && ! git merge-base --is-ancestor "$stored_base" "$base"; }
then
    options=() stored=()
    say whole ''
fi
trap '' XFSZ
ulimit -f "$room"
printf '%s\n' "${wanted[@]}" ${base:+"^$base"} "${stored[@]/#/^}" |
    git pack-objects -q --revs --thin --delta-base-offset --stdout "${options[@]}" >"$GIT_DIR/pack"
