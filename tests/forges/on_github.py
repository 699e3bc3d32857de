"""What people do on the stand-in for GitHub, in the terms of `OnGitea`."""

from tests.standins.github import READERS_TOKEN, TOKEN

STATES = {"APPROVE": "APPROVED", "REQUEST_CHANGES": "CHANGES_REQUESTED", "COMMENT": "COMMENTED"}


class OnGitHub:
    kind, token, readers_token = "github", TOKEN, READERS_TOKEN
    issues_token = TOKEN

    def __init__(self, github, name, branch):
        self.github, self._branch, self.site, self.name = (
            github,
            branch,
            github.url,
            f"owner/{name}",
        )
        self.there = github.create(name, branch)
        self.url = f"{self.site}/{self.name}.git"

    def await_branch(self, name="trunk"):
        assert self.there.tip(self._branch)

    def pulls(self):
        return list(self.there.pulls.values())

    def report(self, commit, state, name="tests"):
        status = {"state": state, "context": name, "description": "2 of 9"}
        self.there.statuses[commit][name] = status

    def run_job(self, commit, conclusion, log="", name="build", suite=1):
        job = next(self.there.ids)
        self.there.logs[job] = log
        self.there.runs[commit][suite, name] = {
            "id": job,
            "name": name,
            "check_suite": {"id": suite},
            "conclusion": conclusion,
            "status": "completed" if conclusion else "in_progress",
            "app": {"slug": "github-actions", "owner": None},
        }

    def run_workflow(self, commit, workflow, conclusion, event="pull_request", jobs=("build",)):
        """Each start is a check suite of its own, whose jobs stay listed."""
        suite = next(self.there.ids)
        run = {"id": suite, "check_suite_id": suite, "workflow_id": workflow, "event": event}
        self.there.workflow_runs[commit].append(run | {"conclusion": conclusion})
        for name in jobs:
            self.run_job(commit, conclusion, name=name, suite=suite)

    def review(self, number, who, event, text="", inline=(), inline_by=None):
        review = self._said(who, text) | {"state": STATES[event]}
        self.there.reviews[number].append(review)
        place = {"path": "pay.conf", "line": 1, "pull_request_review_id": review["id"]}
        self.there.inline[number] += [self._said(inline_by or who, body) | place for body in inline]

    def comment(self, number, who, text):
        self.there.comment(number, who, text)

    def file_issue(self, title, text, who="owner"):
        number = next(self.there.ids)
        facts = {"number": number, "title": title, "comments": 0}
        address = {"html_url": f"{self.there.url}/issues/{number}"}
        self.there.issues.append(self._said(who, text) | facts | address)
        return number

    def label(self, number, who, name="hq"):
        self._change_issue(number, labels=[{"name": name}])
        event = {"event": "labeled", "actor": {"login": who}, "label": {"name": name}}
        self.there.events[number].append(event)

    def assign(self, number, who, login):
        """GitHub names the assignee as the actor."""
        self._change_issue(number, assignees=[user := {"login": login}])
        event = {"event": "assigned", "actor": user, "assignee": user, "assigner": {"login": who}}
        self.there.events[number].append(event)

    def label_without_rights(self, number):
        self.label(number, "stranger")

    def comments(self, number):
        return [each["body"] for each in self.there.comments[number]]

    def edit_issue(self, number, text):
        self._change_issue(number, body=text)

    def edit_comment(self, number, text):
        self.there.comments[number][-1]["body"] = text

    def attach(self, number, name, content, kind="text/plain"):
        self.github.uploads[path := f"files/7/{name}"] = content, kind
        body = next(each["body"] for each in self.there.issues if each["number"] == number)
        self.edit_issue(number, f"{body}\n[{name}]({self.site}/user-attachments/{path})")

    def _change_issue(self, number, **changes):
        (issue,) = (each for each in self.there.issues if each["number"] == number)
        issue |= changes | {"updated_at": f"2030-03-04T09:00:{next(self.there.ids):02}Z"}

    def close(self, number):
        self.there.pulls[number]["state"] = "closed"

    def merge(self, number, method):
        self.there.merge(self.there.pulls[number], method)

    def allow_only_squash(self):
        self.there.methods = {"squash"}

    def protect(self):
        self.there.needs_base = self.there.needs_approval = True

    def await_behind(self, number):
        assert self.there.state_of(self.there.pulls[number]) == "behind"

    def rename(self, branch):
        self.there.git(f"git branch -m {self._branch} {branch}")
        for pull in self.pulls():
            pull["base"] = branch

    def _said(self, who, text):
        return {"id": next(self.there.ids), "user": {"login": who}, "body": text}
