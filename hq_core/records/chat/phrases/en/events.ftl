source-label = Via { $name }
source-may-start = { $task } { $title }. Shall a { $role } start on it? { $outcome }
source-start = Start
source-dismiss = Dismiss
money-out-source = Today's budget for the source { $source } cannot pay for more ({ $spent } of { $budget } spent), so its events wait for tomorrow. Nothing is lost.
waits-money-source = waits for its source's budget
menu-sources = Where outside events come from
sources-none = There are no sources yet.
sources-how = To add or change a source, tell me in your own words. /sources pause NAME, resume NAME and remove NAME manage one. /sources events shows what came, and /sources dismissed what led to no work.
source-line = { $name } ({ $kind }, { $goal }) · { $spent } of { $budget } today{ $state ->
    [paused] {" "}· paused
    [failing] {" "}· failing: { $reason }
   *[on] {""}
}
events-none = There are no such events.
state-dismissed = dismissed
source-pause = { $name } is paused, and takes no events until you resume it.
source-resume = { $name } takes events again.
source-remove = { $name } is removed. Its tasks stay.
source-proposal = Add the source { $name } to { $goal }?
source-change = Change the source { $name }?
source-terms = It may spend { $usd } a day. Events over { $rate } an hour become one item. { $asks ->
    [yes] I will ask you before a role starts.
   *[no] Roles start without asking you.
}
source-words = What to do with each event:
source-no-words = You have not said what to do with its events.
source-webhook = Its events ({ $sender }) are posted to { $path } at HQ's public address. They must be signed with a secret, which you set with /secret { $secret }.
source-watch = It runs { $what } every { $minutes } min, and files what is new.
digest-events = Events from { $name }: { $count }{ $dismissed ->
    [0] {""}
   *[other] , { $dismissed } dismissed
}
digest-dismissed = /sources dismissed says why.
