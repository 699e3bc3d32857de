site-ask = { $task }: allow this site? { $why } —
site-private = { $task }: allow this address, on HQ's own machine or network? { $why } —
site-search = { $task }: allow this web search? { $why } —
site-once = Once
site-always = Always for { $surface }
site-task = For this task
site-no = No
