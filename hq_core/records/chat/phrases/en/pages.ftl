page-all-goals = All goals
page-to-board = Go to the board
page-signed-out = Your sign-in no longer holds, so this may be out of date. Open the page again to sign in.
page-gone = What this page showed is gone.
page-empty = Nothing is on the board. Write what you want done to your bot in Telegram{ $goals ->
    [1] .
   *[other] , starting with #{ $goal }.
}
page-best = These are the { $count } best matches.
page-at-most = ≤ { $usd }
runs-earlier = Earlier lines
runs-later = Later lines
runs-beginning = To the beginning
runs-worst-case = ≤ marks a run with a reply that was cut off. That counts at its worst case, and may not be billed.
line-heard = heard
line-thought = thought
line-said = said
line-call = call
line-result = result
line-failed = failed
task-budget = Budget
