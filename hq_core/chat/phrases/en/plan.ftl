unhirable-no-sign-in = { $role } cannot start on { $model }, as HQ is not signed in to ChatGPT. On its server, run: hq login chatgpt
waits-no-sign-in = waits for you to sign in to ChatGPT

cost-on-plan = { $usd } on the plan
costs-plan = Also on your ChatGPT plan: { $usd } at list price. It is not billed, and counts against no day or month
