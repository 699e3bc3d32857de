who-owner = you
who-hq = HQ
who-producer = producer
who-analyst = analyst
who-coder = coder
who-researcher = researcher
who-reviewer = reviewer
who-writer = writer
