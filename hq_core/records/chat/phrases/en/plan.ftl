unhirable-no-sign-in = { $role } cannot start on { $model }, as HQ is not signed in to ChatGPT. On its server, run: hq login chatgpt
waits-no-sign-in = waits for you to sign in to ChatGPT

cost-on-plan = { $usd } on the plan
costs-plan = Also on your ChatGPT plan: { $usd } at list price. It is not billed, and counts against no day or month

plan-spent = Your ChatGPT plan has reached its limit. Work on it waits, or goes to the fallback model if you have one, and resumes by itself. Nothing is lost. Your usage: { $address }
plan-signed-out = HQ can no longer use your ChatGPT plan, so its work is paused. Run `hq login chatgpt` on its server.
