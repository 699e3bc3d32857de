proposal-why = Why: { $why }
proposal-outdated = Things have changed since I asked, so here it is again.
proposal-failed = That did not work. { SENTENCE($reason) }
proposal-change-secret = If the secret is wrong, send /secret { $name } first.
proposal-for-roles = { $count ->
        [0] No role gets it yet.
       *[other] For: { $roles }
    }

menu-budget = See and set budgets
budget-how =
    /budget month 50
    /budget day 10 · this goal, or add #goal
    /budget task 5 · each task
    /budget T12 8 · one task
    /budget coder 5 · one run of a role
budget-bad-amount = Give the sum in dollars, from 0 to { $most }: /budget month 50
budget-line-month = This month: { $spent } of { $usd }
budget-line-day = Today: { $spent } of { $usd }
budget-line-each-task = Each task: up to { $usd }
budget-line-goal = The goal { $of }
budget-line-other-day = Today, { $of }: { $spent } of { $usd }
budget-line-task = { $of }: { $spent } of { $usd }
budget-line-runs = One run: { $roles }
budget-set = { $scope ->
        [month] I may spend { $usd } a month.
        [day] I may spend { $usd } a day.
        [each] Each task may cost { $usd }.
        [run] One run of { $of } may cost { $usd }.
       *[task] { $of } may cost { $usd }.
    }
budget-other-proposal = Change { $scope ->
        [month] the monthly budget of all goals
        [each] the budget of each task in { $of }
       *[task] the budget of { $of }
    } from { $now } to { $usd }?

goal-new-proposal = Start the goal { $name }, with its own producer, board and daily budget?
goal-change-proposal = Change the goal { $name }?
goal-proposed-purpose = Purpose: { $value }
goal-proposed-name = New name: { $value }
goal-proposed-state = { $value ->
        [paused] It will be paused.
        [archived] It will be archived. Nothing is deleted.
       *[active] Its work will go on.
    }

role-new-proposal = Add the role { $role } to { $goal }?
role-change-proposal = Change the role { $role } in { $goal }?
role-unchanged = { $role } is already set up that way: nothing would change.
role-saved = { $role } is ready. This holds from its next run.
role-setting-on = yes
role-setting-off = no
role-setting = { $setting ->
        [lens] What it is for
        [body] Its instructions
        [model] Model
        [stronger_model] Model after two returns
        [fallback_model] Model while the provider is out
        [effort] How hard it thinks
        [tools] Tools
        [read_only] Only reads
        [hosts] Hosts that it may reach and send data to
        [open_web] May open any site
        [trusted_with_private_data] May have your code and data beside the open web, where they could leak
        [lookups] Lookups
        [mcp] MCP servers
        [skills] Skills
        [usd] Budget of one run
       *[other] { $setting }
    }

setting-proposal = Change { $name ->
        [language] the language
        [quiet] the quiet hours
        [digest] the time of the digest
       *[zone] the time zone
    }: { $old } → { $new }?
setting-value = { $value ->
        [auto] as in Telegram
        [en] English
        [ru] Russian
       *[other] { $value }
    }

skill-proposal = Install or update the skills from { $url }? They are instructions and scripts that roles follow in their sandbox.
skill-only = Only:
skill-new-proposal = Keep the skill { $name }? { $description }
skill-rewrite-proposal = Rewrite the skill { $name }? { $description }
skill-yes = Install
skill-added = Installed: { $names }

connection-yes = Connect
connection-about = Roles are told: { $about }
connection-secret = It gets your secret { $name }. If I do not have that yet, I will ask for it.
lookup-proposal = Connect a Postgres database as { $name }, for reading only? The analyst, and any role that has every lookup, can then query it.
lookup-added = { $name } is connected, and answers.
mcp-proposal = Connect the MCP server { $name } at { $url }? Tools that it says only read will run with no tap, and the others after yours.
mcp-added =
    { $name } is connected.
    With no tap: { $reading }
    After your tap: { $action }
mcp-needs-sign-in = { $name } wants you to sign in, which takes a terminal. Run this where HQ is:

removal-proposal = { $what ->
        [role] Remove the role { $name } from { $goal }? It finishes the tasks that it has.
        [skill] Remove the skill { $name }?
        [action] Remove the action { $name }? Its open buttons go too.
        [lookup] Remove the lookup { $name }?
        [mcp] Remove the MCP server { $name }, with its sign-in?
        [routine] Stop the routine { $name }?
       *[document] Forget the document { $name }?
    }
removal-yes = Remove
