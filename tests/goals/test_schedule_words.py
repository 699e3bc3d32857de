from datetime import UTC, datetime

import pytest

from hq_core.rules.routines.schedule_words import schedule_in_words

SCHEDULES = {
    "0 9 * * *": ("daily at 09:00", "ежедневно в 09:00"),
    "30 9,18 * * 1-5": ("on weekdays at 09:30 and 18:30", "по будням в 09:30 и 18:30"),
    "0 10 * * sat,sun": ("at weekends at 10:00", "по выходным в 10:00"),
    "0 9 * * 0,1,3,7": (
        "on Mondays, Wednesdays and Sundays at 09:00",
        "по понедельникам, средам и воскресеньям в 09:00",
    ),
    "15 9-17 * * *": (
        "every hour from 09:15 to 17:15",
        "каждый час с 09:15 до 17:15",
    ),
    "0 */6 * * fri": (
        "on Fridays every 6 hours from 00:00 to 18:00",
        "по пятницам каждые 6 часов с 00:00 до 18:00",
    ),
    "0 9 1,22 * *": ("on the 1st and 22nd of the month at 09:00", "1-го и 22-го числа в 09:00"),
    "0 9 L 3,12 *": (
        "on the last day of the month at 09:00 in March and December",
        "в последний день месяца в 09:00 в марте и декабре",
    ),
    "0 9 * * 2#2,5L": (
        "on the second Tuesday of the month and on the last Friday of the month at 09:00",
        "по вторым вторникам месяца и по последним пятницам месяца в 09:00",
    ),
    "0 9 1-7 * mon": (
        "from the 1st to the 7th of the month, and also on Mondays, at 09:00",
        "каждый день от 1-го до 7-го числа, а также по понедельникам в 09:00",
    ),
    "0 9 */20 * mon": (
        "on the 1st and 21st of the month, but only on Mondays, at 09:00",
        "1-го и 21-го числа, но только по понедельникам, в 09:00",
    ),
    "0 9 1-31 * mon": ("daily at 09:00", "ежедневно в 09:00"),
}


@pytest.mark.parametrize("cron", SCHEDULES)
def test_a_schedule_is_said_in_words(cron):
    now = datetime(2030, 3, 4, tzinfo=UTC)
    assert tuple(schedule_in_words(code, cron, now) for code in ("en", "ru")) == SCHEDULES[cron]
