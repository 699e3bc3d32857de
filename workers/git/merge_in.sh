# Merges a moved base into the clone, inside a sandbox.
#
#   $1  the old base    $2  the new base    $3  the work's head    $4  its tip
#   $5  the base branch's name
set -euo pipefail
old=$1 new=$2 head=$3 tip=$4
git update-ref "refs/remotes/origin/$5" "$new"
# git merges only commits, so what was uncommitted becomes one.
if [[ $head != "$tip" && $(git rev-parse HEAD) == "$head" ]]; then git reset -q "$tip"; fi

if git merge-base --is-ancestor "$old" "$new"; then
    git merge -q --no-edit -m "Merge $5" "$new" || [[ -f .git/MERGE_HEAD ]]
else
    # The base was rewritten. A merge would bring back the commits that were dropped from it.
    work=$(git log -1 --format=%B | git commit-tree -p "$old" 'HEAD^{tree}')
    git reset -q --keep "$new"
    git cherry-pick --no-commit "$work" || [[ $(git ls-files --unmerged) ]]
fi
git diff-files -z --name-only --diff-filter=U >/hq-git/out/conflicts
