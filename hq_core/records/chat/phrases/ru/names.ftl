who-owner = вы
who-hq = HQ
who-producer = продюсер
who-analyst = аналитик
who-coder = программист
who-researcher = исследователь
who-reviewer = рецензент
who-writer = автор
